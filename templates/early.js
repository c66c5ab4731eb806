// Before the first paint, so that only one view is ever laid out.
document.documentElement.classList.add("scripted");

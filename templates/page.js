// What the other scripts share: the page's data, making elements, and the address, which is `#id?key=value`.

window.dossier = {
  data: JSON.parse(document.getElementById("page-data").textContent),

  make(tag, properties = {}, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  },

  address() {
    const [id, query] = location.hash.slice(1).split("?");
    return { id, query: new URLSearchParams(query) };
  },

  /** Record the state of the view in the address, without moving. Empty values are left out. */
  setAddress(id, values, { asNewStep = false } = {}) {
    const query = new URLSearchParams(Object.entries(values).filter(([, value]) => value));
    const address = `#${id}${query.size ? `?${query}` : ""}`;
    if (address === location.hash) return;
    try {
      if (asNewStep) history.pushState(null, "", address);
      else history.replaceState(history.state, "", address);
    } catch {
      // Browsers limit the rate of these, which a held key can pass.
    }
    if (asNewStep) document.dispatchEvent(new Event("newstep"));
  },
};

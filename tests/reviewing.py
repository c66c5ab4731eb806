"""What a reviewer does on the page."""


def press(page, name):
    page.get_by_role("button", name=name, exact=True).locator("visible=true").first.click()


def give_name(page, name):
    page.get_by_label("Your name").fill(name)
    press(page, "Continue")


def write(page, text, button="Add finding"):
    page.locator("#note-dialog textarea").fill(text)
    press(page, button)


def go(page, name):
    page.locator(".side").get_by_role("link", name=name).click()


def saved(page, folder):
    go(page, "Your notes")
    with page.expect_download() as download:
        press(page, "Save notes")
    download.value.save_as(folder / download.value.suggested_filename)
    return folder / download.value.suggested_filename


def shown_checks(page):
    return set(
        page.locator(".matrix [data-check]:visible").evaluate_all("all => all.map((each) => each.dataset.check)")
    )

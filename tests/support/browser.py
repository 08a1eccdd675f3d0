"""Opens the report of an extraction in a Playwright page, and reads what it displays."""

PHONE_VIEWPORT = {"width": 360, "height": 640}
MARKUP = "<!--<script><img src=x onerror=\"document.title='ran'\"> &amp; <b>"


def open_report(page, output_directory, fragment=""):
    """Open the report at `fragment`. Return the lists that collect its request URLs and console messages."""
    requests, messages = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: messages.append(message.text))
    page.on("pageerror", lambda error: messages.append(error.message))
    page.goto((output_directory / "report.html").as_uri() + fragment)
    page.locator("nav span:not(:empty)").first.wait_for()
    wait_for_frame(page)
    return requests, messages


def open_events_view(page, output_directory):
    return open_report(page, output_directory, "#view=events")


def wait_for_frame(page):
    """Wait until the page has been laid out and its resize observers have run."""
    page.evaluate("new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)))")


def get_texts(page, selector):
    return page.locator(selector).all_text_contents()


def get_listed_triggers(page):
    """Return the trigger of each listed event, or "photo"."""
    return page.locator(".event .evidence > :first-child").evaluate_all(
        "elements => elements.map(element => element.querySelector('.trigger')?.textContent ?? 'photo')"
    )

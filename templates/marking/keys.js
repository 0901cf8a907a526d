// Follows links and sends forms without leaving the page, and works them by key.
// Steps are taken one after another, so a key that is pressed early waits for the page that it was meant for.
const dialog = document.querySelector("dialog");
const main = document.querySelector("main");
const steps = [];
const trail = [location.href];
let running = false;

async function enqueue(step) {
  steps.push(step);
  if (running) return;
  running = true;
  main.ariaBusy = "true";
  while (steps.length) {
    try {
      await steps.shift()();
    } catch {
      refuse(dialog.dataset.unreachable);
    }
  }
  running = false;
  main.ariaBusy = "false";
}

function refuse(reason) {
  steps.length = 0;
  dialog.querySelector("p").textContent = reason;
  dialog.showModal();
}

async function show(response, isNewPlace) {
  if (!response.ok) return refuse(await response.text());
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const details of main.querySelectorAll("details[id]")) {
    page.getElementById(details.id)?.toggleAttribute("open", details.open);
  }
  main.replaceChildren(...page.querySelector("main").childNodes);
  document.title = page.title;
  if (response.url !== trail.at(-1)) trail.push(response.url);
  if (response.url !== location.href) history.pushState(null, "", response.url);
  if (isNewPlace) scrollTo(0, 0);
  main.querySelector("[autofocus]")?.focus();
}

const visit = async (address) => show(await fetch(address), true);

async function send(form, button) {
  const focused = document.activeElement;
  const typed = fieldsOf(form);
  const response = await fetch(form.getAttribute("action"), { method: "POST", body: new URLSearchParams(new FormData(form, button)) });
  if (response.ok) {
    await show(response);
    if (focused.matches("button[id]")) document.getElementById(focused.id)?.focus();
    return;
  }
  // Show things as they now are, and keep what was typed.
  const reason = await response.text();
  await show(await fetch(location.href));
  for (const field of typed) {
    const fresh = document.getElementById(field.id);
    if (!fresh) continue;
    fresh.value = field.value;
    fresh.closest("details")?.toggleAttribute("open", true);
    if (field === focused) fresh.focus();
  }
  refuse(reason);
}

const isField = (element) => element.matches("input:not([type=hidden]), textarea");
const fieldsOf = (form) => [...form.elements].filter(isField);

// The element of the page as it is now. An earlier step may have replaced the one that was clicked.
const current = (element) => (element.isConnected ? element : document.getElementById(element.id) || withKey(element.dataset.key));
const withKey = (key) => [...main.querySelectorAll("[data-key]")].find((element) => element.dataset.key === key);

async function press(chosen) {
  if (!chosen) return;
  if (isField(chosen)) {
    chosen.focus();
    return chosen.setSelectionRange(chosen.matches("input") ? 0 : chosen.value.length, chosen.value.length);
  }
  // A score or a comment that was typed and left is saved first.
  const own = document.getElementById("own");
  if (own && fieldsOf(own).some((field) => field.value !== field.defaultValue)) await send(own);
  const element = current(chosen);
  if (dialog.open || !element) return;
  if (element.matches("a")) return visit(element.href);
  if (element.id === "back") return trail.length > 1 && visit(trail.splice(-2)[0]);
  if (element.matches("button")) return element.form.reportValidity() && send(element.form, element);
  element.click();
  const first = element.parentElement.open && element.parentElement.querySelector("input:not([type=hidden]), table a");
  if (first) return isField(first) ? press(first) : first.focus();
}

// What a key does in a field. The browser does the same by itself, unless the key had to wait.
function type(field, { key, shiftKey }) {
  const fields = fieldsOf(field.form);
  const next = fields[fields.indexOf(field) + 1];
  if (key === "Escape") return field.form.reset(), field.blur();
  if (key === "Tab" || (key === "Enter" && next && !next.value && field.form.id !== "own")) return next?.focus();
  if (key === "Enter" && !shiftKey) return field.form.reportValidity() && send(field.form, field.form.querySelector("button"));
  if (key === "Backspace") return (field.value = field.value.slice(0, -1));
  field.setRangeText(key === "Enter" ? "\n" : key.length === 1 ? key : "", field.selectionStart, field.selectionEnd, "end");
}

addEventListener("keydown", (event) => {
  // An input method uses Enter to choose a character.
  if (dialog.open || event.ctrlKey || event.metaKey || event.altKey || event.isComposing || event.keyCode === 229) return;
  const { key } = event;
  const isOurs = isField(event.target) ? key === "Escape" || (key === "Enter" && !event.shiftKey) : withKey(key) && !event.repeat;
  if (!running && !isOurs) return;
  event.preventDefault();
  enqueue(() => (isField(document.activeElement) ? type(document.activeElement, event) : press(withKey(key))));
});

main.addEventListener("click", (event) => {
  const element = event.target.closest("button, a[href^='/']:not([download])");
  if (!element || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  enqueue(() => press(element));
});

addEventListener("popstate", () => enqueue(() => visit(location.href)));
addEventListener("beforeunload", (event) => running && event.preventDefault());

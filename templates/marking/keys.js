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

// `dropped` are the fields whose text is no longer on the page. It is shown, so that it can be copied.
function refuse(reason, dropped = []) {
  steps.length = 0;
  dialog.querySelector("p").textContent = reason;
  dialog.querySelector("pre").textContent = dropped.map((field) => field.value).join("\n");
  dialog.showModal();
}

const reasonOf = (response) => (response.status === 409 ? response.text() : dialog.dataset.unreachable);

async function show(response, isNewPlace) {
  if (!response.ok) return refuse(await reasonOf(response));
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
  const typed = editedFields();
  const response = await fetch(form.getAttribute("action"), { method: "POST", body: new URLSearchParams(new FormData(form, button)) });
  if (response.ok) {
    await show(response);
    typed.filter((field) => field.form !== form).forEach(typeAgain);
    if (focused.matches("button[id]")) current(focused)?.focus();
    return;
  }
  // Show things as they now are. What was typed stays, unless it would hide what someone else has saved.
  await show(await fetch(location.href));
  const kept = typed.filter((field) => versionOf(current(field)) === versionOf(field));
  kept.forEach(typeAgain);
  if (kept.includes(focused)) current(focused).focus();
  refuse(await reasonOf(response), typed.filter((field) => !kept.includes(field)));
}

// A score or a comment that was typed and left is saved before any other step.
async function saveTyped() {
  const left = editedFields().find((field) => field.form.id === "own");
  if (left) await send(left.form);
}

function typeAgain(field) {
  const fresh = current(field);
  if (!fresh) return;
  fresh.value = field.value;
  fresh.closest("details")?.toggleAttribute("open", true);
}

const isField = (element) => element.matches("input:not([type=hidden]), textarea");
const fieldsOf = (form) => [...form.elements].filter(isField);
const editedFields = () => [...main.querySelectorAll("input, textarea")].filter((field) => field.value !== field.defaultValue);
const versionOf = (field) => field?.form.elements.version.value;

// The element of the page as it is now. An earlier step may have replaced the one that was clicked.
const current = (element) => (element.isConnected ? element : document.getElementById(element.id) || withKey(element.dataset.key));
const withKey = (key) => [...main.querySelectorAll("[data-key]")].find((element) => element.dataset.key === key);

async function press(chosen) {
  if (!chosen) return;
  if (isField(chosen)) {
    chosen.focus();
    return chosen.setSelectionRange(chosen.matches("input") ? 0 : chosen.value.length, chosen.value.length);
  }
  await saveTyped();
  const element = current(chosen);
  if (dialog.open || !element) return;
  if (element.matches("a")) return visit(element.href);
  if (element.id === "back") return trail.length > 1 && visit(trail.splice(-2)[0]);
  if (element.matches("button")) return element.form.reportValidity() && send(element.form, element);
  element.click();
  const first = element.parentElement.open && element.parentElement.querySelector("input:not([type=hidden]), table a");
  if (first) return isField(first) ? press(first) : first.focus();
}

async function submit(field) {
  if (field.form.id !== "own") await saveTyped();
  const form = current(field)?.form;
  if (!dialog.open && form?.reportValidity()) await send(form, form.querySelector("button"));
}

// What a key does in a field. The browser does the same by itself, unless the key had to wait.
function type(field, { key, shiftKey }) {
  const fields = fieldsOf(field.form);
  const next = fields[fields.indexOf(field) + 1];
  if (key === "Escape") return field.form.reset(), field.blur();
  if (key === "Tab" || (key === "Enter" && next && !next.value && field.form.id !== "own")) return next?.focus();
  if (key === "Enter" && !shiftKey) return submit(field);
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

addEventListener("popstate", () => {
  const address = location.href;
  enqueue(saveTyped);
  enqueue(() => visit(address));
});
addEventListener("beforeunload", (event) => (running || editedFields().length > 0) && event.preventDefault());

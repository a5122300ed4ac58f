// The page's half of Grid.

const POLL_MS = 1000;
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

function render({ model, el }) {
  const group = Math.random().toString(36).slice(2);
  const grid = make("div", { className: "stx-lineup-grid" });
  const question = make("h3");
  const present = make("button", { className: "jupyter-button", textContent: "Full screen" });
  const top = make("div", { className: "stx-round-question" });
  // For projecting: the panels grow, and the settings, which name the kind of round, are hidden.
  present.onclick = () =>
    document.fullscreenElement
      ? document.exitFullscreen()
      : el.closest(".stx-round").requestFullscreen();
  top.append(question, ...(document.fullscreenEnabled ? [present] : []));
  el.append(top, grid);
  let built = {};

  function entryFor(entry, number, count) {
    const ariaLabel = `${entry === "alone" ? "Panel" : "Hands for panel"} ${number}`;
    const own =
      entry === "alone"
        ? { type: "radio", name: group, checked: count > 0 }
        : { type: "number", min: 0, placeholder: "0", value: count || "" };
    return make("input", { ariaLabel, ...own });
  }

  function panel(src, index, { entry, revealed, targets, counts }) {
    const number = index + 1;
    const count = counts[index];
    const cell = make(entry ? "label" : "div", { className: "stx-lineup-panel" });
    const head = make("span", { className: "stx-lineup-head" });
    head.append(make("b", { textContent: number }));
    if (targets.includes(number)) {
      cell.classList.add("stx-target");
      head.firstChild.append(" ★ Target");
    }
    if (entry) head.append(entryFor(entry, number, count));
    cell.append(head, make("img", { src, alt: entry ? "" : `Panel ${number}` }));
    if (revealed) {
      const textContent = count ? `${count} pick${count > 1 ? "s" : ""}` : "";
      const bar = make("span", { className: "stx-lineup-bar", textContent });
      bar.style.setProperty("--share", `${(100 * count) / Math.max(1, ...counts)}%`);
      cell.append(bar);
    }
    return cell;
  }

  function show() {
    const images = model.get("images");
    const view = model.get("view");
    // While counts are being entered they are only our own, coming back; keep the focus.
    if (view.entry && view.entry === built.entry && view.serial === built.serial) return;
    built = view;
    grid.role = view.entry === "alone" ? "radiogroup" : "group";
    grid.ariaLabel = question.textContent = view.question;
    grid.style.setProperty("--columns", view.columns);
    grid.style.setProperty("--rows", Math.ceil(images.length / view.columns));
    grid.replaceChildren(...images.map((src, index) => panel(src, index, view)));
  }

  grid.oninput = () => {
    const inputs = [...grid.querySelectorAll("input")];
    const typed = (input) => (input.validity.badInput ? null : Number(input.value));
    const read = (input) => (input.type === "radio" ? Number(input.checked) : typed(input));
    model.send({ counts: inputs.map(read) });
  };
  const timer = setInterval(() => model.get("view").live && model.send({}), POLL_MS);
  model.on("change:images change:view", show);
  show();
  return () => {
    clearInterval(timer);
    model.off("change:images change:view", show);
  };
}

export default { render };

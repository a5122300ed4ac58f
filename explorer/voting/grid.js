// The page's half of Grid.

const POLL_MS = 1000;
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

function render({ model, el }) {
  const group = Math.random().toString(36).slice(2);
  const grid = make("div", { className: "stx-lineup-grid" });
  el.classList.add("stx-lineup-frame");
  el.append(grid);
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
    if (revealed && count) {
      head.append(make("span", { textContent: `${count} pick${count > 1 ? "s" : ""}` }));
      const bar = make("i", { className: "stx-lineup-bar" });
      bar.style.width = `${(100 * count) / Math.max(...counts)}%`;
      cell.append(bar);
    }
    if (entry) head.append(entryFor(entry, number, count));
    cell.append(head, make("img", { src, alt: entry ? "" : `Panel ${number}` }));
    return cell;
  }

  function show() {
    const images = model.get("images");
    const view = model.get("view");
    // While counts are being entered they are only our own, coming back; keep the focus.
    if (view.entry && view.entry === built.entry && images === built.images) return;
    built = { images, entry: view.entry };
    grid.role = view.entry === "alone" ? "radiogroup" : "group";
    grid.ariaLabel = view.question;
    grid.style.setProperty("--columns", view.columns);
    grid.style.setProperty("--rows", Math.ceil(images.length / view.columns));
    grid.replaceChildren(...images.map((src, index) => panel(src, index, view)));
  }

  grid.oninput = () => {
    const inputs = [...grid.querySelectorAll("input")];
    const read = (input) => Number(input.type === "radio" ? input.checked : input.value);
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

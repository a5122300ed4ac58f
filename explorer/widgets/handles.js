// The page's half of Handles. A handle moves at once, and the plot follows from the kernel.

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

function render({ model, el }) {
  const [low, high] = model.get("span");
  const step = model.get("step");
  // Not `el` itself, whose position ipywidgets' layout resets.
  const frame = el.appendChild(document.createElement("div"));
  frame.className = "stx-handles";
  frame.style.inset = model.get("_borders").map((pixels) => `${pixels}px`).join(" ");

  function move(index, point) {
    const snap = (at) => Math.round(Math.min(Math.max(at, low + step), high - step) / step) * step;
    model.set("value", model.get("value").with(index, point.map((at) => +snap(at).toFixed(6))));
    model.save_changes();
  }

  const handles = model.get("labels").map((_, index) => {
    const handle = frame.appendChild(document.createElement("button"));
    handle.onpointerdown = (event) => handle.setPointerCapture(event.pointerId);
    handle.onpointermove = (event) => {
      if (!handle.hasPointerCapture(event.pointerId)) return;
      const { left, bottom, width, height } = frame.getBoundingClientRect();
      const shares = [(event.clientX - left) / width, (bottom - event.clientY) / height];
      move(index, shares.map((share) => low + share * (high - low)));
    };
    handle.onkeydown = (event) => {
      const arrow = ARROWS[event.key];
      if (!arrow) return;
      event.preventDefault();
      move(index, model.get("value")[index].map((at, axis) => at + step * arrow[axis]));
    };
    return handle;
  });

  function show() {
    const percent = (at) => `${(100 * (at - low)) / (high - low)}%`;
    model.get("value").forEach(([x, y], index) => {
      const label = `${model.get("labels")[index]}, at ${x} and ${y}. Drag, or use the arrow keys.`;
      Object.assign(handles[index], { ariaLabel: label, title: label });
      Object.assign(handles[index].style, { left: percent(x), bottom: percent(y) });
    });
  }
  model.on("change:value", show);
  show();
  return () => model.off("change:value", show);
}

export default { render };

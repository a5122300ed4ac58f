// Gives ipywidgets' accordions, toggles and sliders the keys and names that they lack.

function mark(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (element.getAttribute(name) !== String(value)) element.setAttribute(name, value);
  }
}

function mend(root) {
  for (const header of root.querySelectorAll(".jupyter-widget-Collapse-header")) {
    const open = header.parentElement.classList.contains("jupyter-widget-Collapse-open");
    mark(header, { role: "button", tabindex: 0, "aria-expanded": open });
  }
  for (const toggle of root.querySelectorAll(".widget-toggle-button")) {
    mark(toggle, { "aria-pressed": toggle.classList.contains("mod-active") });
  }
  for (const handle of root.querySelectorAll(".widget-slider .noUi-handle")) {
    const label = handle.closest(".widget-slider").querySelector(".widget-label");
    mark(handle, { "aria-label": label.textContent });
  }
  for (const region of root.querySelectorAll(".stx-results, .stx-scroll")) {
    mark(region, { tabindex: 0 });
  }
}

function press(event) {
  const header = event.target.matches(".jupyter-widget-Collapse-header");
  if (header && (event.key === "Enter" || event.key === " ")) {
    event.preventDefault();
    event.target.click();
  }
}

function render({ el }) {
  let root, due;
  const changes = new MutationObserver(() => {
    cancelAnimationFrame(due);
    due = requestAnimationFrame(() => mend(root));
  });
  // A view is made before it is put on the page.
  const placed = new ResizeObserver(() => {
    root = el.closest(".stx");
    if (!root) return;
    placed.disconnect();
    // JupyterLab would take the arrows, Enter and Space for its own commands.
    root.dataset.lmSuppressShortcuts = "true";
    root.addEventListener("keydown", press);
    changes.observe(root, { subtree: true, childList: true, attributeFilter: ["class"] });
    mend(root);
  });
  const probe = el.appendChild(document.createElement("div"));
  probe.style.cssText = "position: absolute; width: 1px; height: 1px";
  placed.observe(probe);
  return () => {
    placed.disconnect();
    changes.disconnect();
  };
}

export default { render };

// The page's half of Address.

const MARKUP = `
  <button class="stx-share-button">Share these settings</button>
  <dialog class="stx-share" aria-label="Share these settings">
    <h3>A link to these settings</h3>
    <div><input readonly aria-label="The link"><button class="jupyter-button">Copy</button></div>
    <p></p>
    <h3>Open a link from someone else</h3>
    <form><input required aria-label="A link to open" placeholder="Paste it here"><button
      class="jupyter-button">Open</button></form>
    <form method="dialog"><button class="jupyter-button">Close</button></form>
  </dialog>`;
// Browsers refuse more than a few changes of address a second.
const PAUSE_MS = 300;

function render({ model, el }) {
  el.innerHTML = MARKUP;
  const dialog = el.querySelector("dialog");
  const [share, copy] = el.querySelectorAll("button");
  const [link, pasted] = el.querySelectorAll("input");
  let timer;

  // In a class the server leaves only the class's token in an address, even the teacher's. Any
  // other token is its owner's secret, and a cookie has taken over from it by now.
  function shareable() {
    const address = new URL(location);
    if (!model.get("class_address")) address.searchParams.delete("token");
    return address;
  }

  function show() {
    const address = new URL(location.pathname, model.get("class_address") || location.origin);
    const token = shareable().searchParams.get("token");
    if (token) address.searchParams.set("token", token);
    link.value = `${address}#${model.get("fragment")}`;
    el.querySelector("p").textContent = model.get("note");
    copy.textContent = "Copy";
  }
  share.onclick = () => {
    show();
    dialog.showModal();
    link.select();
  };
  copy.onclick = () => {
    link.select();
    // navigator.clipboard exists only under HTTPS, which a classroom's server seldom has.
    copy.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
  };
  pasted.form.onsubmit = (event) => {
    event.preventDefault();
    model.send({ kind: "pasted", link: pasted.value });
    pasted.value = "";
    dialog.close();
  };

  function tell(kind) {
    const wanted = model.get("follows") && location.hash.startsWith("#settings");
    model.send({ kind, link: wanted ? location.hash : "" });
  }
  function keep(hash) {
    history.replaceState(history.state, "", Object.assign(shareable(), { hash }));
  }
  function changed() {
    show();
    clearTimeout(timer);
    if (model.get("follows")) timer = setTimeout(() => keep(model.get("fragment")), PAUSE_MS);
  }
  const moved = () => tell("moved");

  model.on("change:fragment", changed);
  window.addEventListener("hashchange", moved);
  keep(location.hash);
  tell("shown");
  return () => {
    clearTimeout(timer);
    model.off("change:fragment", changed);
    window.removeEventListener("hashchange", moved);
  };
}

export default { render };

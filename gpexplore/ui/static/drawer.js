// The button that opens and closes the drawer of controls.

const [button, drawer, main] = [".drawer", ".sidebar", ".main"].map((selector) => document.querySelector(selector))

function* everything(root) {
  for (const element of root.querySelectorAll("*")) {
    yield element
    if (element.shadowRoot) yield* everything(element.shadowRoot)
  }
}

// On a phone the drawer takes the lower part of the screen, so the first plot is brought into the rest.
function showPlotAboveDrawer() {
  const card = [...everything(main)].find((element) => element.matches(".card") && element.checkVisibility())
  if (!matchMedia("(max-width: 600px)").matches || main.scrollTop || !card) return
  main.scrollBy({top: card.getBoundingClientRect().bottom - main.getBoundingClientRect().bottom + 4, behavior: "smooth"})
}

button.onclick = () => {
  drawer.hidden = !drawer.hidden
  button.ariaLabel = drawer.hidden ? "Open drawer" : "Close drawer"
  if (!drawer.hidden) showPlotAboveDrawer()
}

// Keeps the address bar true, and makes Back undo.

// Each thing that the user does is one entry of the history: the first new address after it is pushed, and those that
// follow from it, as in a drag, replace that. An entry also holds the other pages' views, for Back and for a reload.
export function keepHistory(model) {
  let [turn, acted] = [0, false]
  const recall = (query) => {
    acted = false
    model.send_msg({turn: ++turn, query, memory: history.state})
  }
  const show = () => {
    const {query, memory} = model.place
    if (model.place.turn !== turn) return // an answer to an entry that the user has since left
    const moved = acted && query !== location.search
    if (moved) acted = false
    history[moved ? "pushState" : "replaceState"](memory, "", location.pathname + query)
  }
  for (const type of ["pointerdown", "keydown", "drop"]) {
    document.addEventListener(type, (event) => (acted ||= !event.repeat), true)
  }
  // A screen reader presses a button, or picks from a native list, with neither pointer nor key.
  document.addEventListener("click", (event) => (acted ||= !event.detail), true)
  document.addEventListener("input", (event) => (acted ||= event.composedPath()[0].matches("select")), true)
  addEventListener("popstate", () => recall(location.search))
  model.on("place", show)
  if (history.state) recall(null)
}

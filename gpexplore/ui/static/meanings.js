// Shows what an underlined term means while it is pointed at, tapped or reached with Tab.

import {element} from "./dom.js"

const MARGIN = 8

// A popover, so that it also stands above the cards' own.
const tip = element("div", {className: "gp-meaning", role: "tooltip", popover: "manual"})
document.body.append(tip)
const hide = () => tip.togglePopover(false)

function follow(event) {
  const term = event.composedPath().find((node) => node.matches?.(".term"))
  if (!term) return hide()
  tip.textContent = term.getAttribute("aria-description")
  tip.togglePopover(true)
  const [word] = term.getClientRects(), {offsetWidth: width, offsetHeight: height} = tip
  const fits = word.bottom + height + 2 * MARGIN < innerHeight
  tip.style.left = `${Math.max(MARGIN, Math.min(word.left, innerWidth - width - MARGIN))}px`
  tip.style.top = `${fits ? word.bottom + MARGIN / 2 : word.top - height - MARGIN / 2}px`
}

// Focus and hover events do not leave the shadow root within which they move; these do.
for (const type of ["pointermove", "pointerdown"]) document.addEventListener(type, follow, true)
document.addEventListener("keyup", (event) => (event.key === "Escape" ? hide() : follow(event)), true)
document.addEventListener("wheel", hide, {capture: true, passive: true})

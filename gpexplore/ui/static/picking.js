// The keyboard's form of a tap and of the lasso. Each takes a key, and returns what to say if it had a use for it.

import {element, stepped} from "./dom.js"

// Of the frame's width or height.
const STEP = 1 / 20
const ARROWS = {ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [1, -1], ArrowDown: [1, 1]}

function marksOf({model, frame}) {
  return model.renderers.flatMap(({data_source: {data}}) => [...(data.key ?? [])].map((key, row) => {
    const [x, y] = data.x ? [data.x[row], data.y[row]] : [(data.left[row] + data.right[row]) / 2, (data.bottom[row] + data.top[row]) / 2]
    return {key, tip: data.tip[row], at: [frame.x_scale.compute(x), frame.y_scale.compute(y)]}
  })).filter(({key}) => key >= 0).sort((a, b) => a.key - b.key)
}

function tap(pointer, pick) {
  let index = -1
  pointer.classList.add("ring")
  return ({key}, view) => {
    const marks = marksOf(view), next = stepped(key, index, marks.length), mark = marks[next ?? index]
    if (!mark || (next === undefined && key !== "Enter")) return
    index = next ?? index
    if (key === "Enter") pick([mark])
    Object.assign(pointer.style, {left: `${mark.at[0]}px`, top: `${mark.at[1]}px`})
    return mark.tip
  }
}

function lasso(pointer, pick) {
  const [corner, size] = [[0.35, 0.35], [0.3, 0.3]]
  return ({key, shiftKey}, view) => {
    if (key in ARROWS) {
      const [side, way] = ARROWS[key], [moved, other] = shiftKey ? [size, corner] : [corner, size]
      moved[side] = Math.max(shiftKey ? STEP : 0, Math.min(1 - other[side], moved[side] + way * STEP))
    } else if (key !== "Enter") return
    const {left, top, width, height} = view.frame.bbox
    const [from, extent] = [[left + corner[0] * width, top + corner[1] * height], [size[0] * width, size[1] * height]]
    const within = marksOf(view).filter(({at}) => at.every((place, side) => place >= from[side] && place <= from[side] + extent[side]))
    if (key === "Enter" && within.length) pick(within)
    Object.assign(pointer.style, {left: `${from[0]}px`, top: `${from[1]}px`, width: `${extent[0]}px`, height: `${extent[1]}px`})
    return `${within.length} in the box`
  }
}

const WAYS = {
  tap: [tap, "Plot: the arrow keys choose a mark, and Enter picks it"],
  lasso: [lasso, "Plot: the arrow keys move a box, and with Shift they resize it. Enter picks all within it"],
}

export function pickByKeys(holder, model, viewOf) {
  const [pointer, status] = [element("div", {className: "pointer"}), element("div", {className: "status", role: "status"})]
  const [way, ariaLabel] = WAYS[model.picking]
  const answer = way(pointer, (marks) => model.send_msg({picked: marks.map(({key}) => key)}))
  Object.assign(holder, {tabIndex: 0, role: "application", ariaLabel}).append(pointer, status)
  holder.onkeydown = (event) => {
    const said = viewOf() && !(event.altKey || event.ctrlKey || event.metaKey) ? answer(event, viewOf()) : undefined
    if (said === undefined) return
    event.preventDefault()
    status.textContent = said
    for (const part of [pointer, status]) part.classList.add("used")
  }
}

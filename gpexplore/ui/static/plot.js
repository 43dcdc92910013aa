// Draws what plots/render/bokeh_figure.py describes, and tells the server the size to fit its labels to.

import {inOnePaint, make, shaped, showFigure} from "./compat.js"
import {element} from "./dom.js"
import {pickByKeys} from "./picking.js"

function decoded(column) {
  if (Array.isArray(column)) return column[0]?.base64 === undefined ? column : column.map(decoded)
  const text = atob(column.base64), bytes = new Uint8Array(text.length)
  for (let place = 0; place < text.length; place++) bytes[place] = text.charCodeAt(place)
  return shaped(bytes.buffer, column.dtype, column.shape)
}

// A figure's models, by the names under which the server sets their properties.
function build({scales, layers}, model) {
  const parts = {}
  for (const [dimension, side] of ["x", "y"].entries()) {
    parts[`${side}_range`] = make("Range1d")
    parts[`${side}_ticker`] = make("FixedTicker")
    parts[`${side}_axis`] = make(`${scales[dimension]}Axis`, {ticker: parts[`${side}_ticker`]})
  }
  parts.grid = make("Grid", {dimension: 1, ticker: parts.y_ticker})
  const renderers = layers.map(({name, glyph, style}) => make("GlyphRenderer", {
    name, data_source: (parts[name] = make("ColumnDataSource")), glyph: make(glyph, style),
    selection_glyph: null, nonselection_glyph: null, muted_glyph: null,
  }))
  const marks = renderers.filter(({name}) => ["Dots", "Boxes"].includes(name))
  const hasTip = make("CustomJS", {code: "export default (args, tool, {value}) => value.length > 0"})
  const tools = marks.length ? [make("HoverTool", {tooltips: "@tip", renderers: marks, filters: {"@tip": hasTip}, limit: 3})] : []
  if (marks.length && model.picking) {
    tools.push(model.picking === "tap" ? make("TapTool", {renderers: marks}) : make("LassoSelectTool", {renderers: marks, continuous: false}))
    for (const {data_source: source} of marks) source.selected.properties.indices.change.connect(() => report(source, model))
  }
  parts.figure = make("Figure", {
    name: model.title, title: null, toolbar_location: null, toolbar: make("Toolbar", {tools}), renderers,
    x_range: parts.x_range, y_range: parts.y_range, x_scale: make(`${scales[0]}Scale`), y_scale: make(`${scales[1]}Scale`),
    below: [parts.x_axis], left: [parts.y_axis], center: [parts.grid],
  })
  return parts
}

function report(source, model) {
  const picked = [...source.selected.indices].map((row) => source.data.key[row]).filter((key) => key >= 0)
  if (picked.length) model.send_msg({picked})
  if (source.selected.indices.length) setTimeout(() => (source.selected.indices = []))
}

function set(parts, changes) {
  for (const [name, {data, major_label_overrides: labels, ...others}] of Object.entries(changes)) {
    if (data) others.data = Object.fromEntries(Object.entries(data).map(([heading, column]) => [heading, decoded(column)]))
    if (labels) others.major_label_overrides = new Map(labels)
    parts[name].setv(others, {check_eq: false})
  }
}

export function render({model}) {
  const holder = element("div", {className: "holder"})
  let [parts, shown, told, queue] = [null, null, null, Promise.resolve()]

  async function draw({blueprint, changes}) {
    if (!blueprint) return shown && inOnePaint(shown.view, () => set(parts, changes))
    set((parts = build(blueprint, model)), changes)
    shown?.remove()
    shown = await showFigure(parts.figure, holder)
  }
  model.on("message", (message) => (queue = queue.then(() => draw(message)).catch(reportError)))

  const observer = new ResizeObserver(([{contentRect}]) => {
    const size = [contentRect.width, contentRect.height].map(Math.floor)
    if (!size.every(Boolean) || `${size}` === told) return
    model.send_msg({size, blank: !told})
    told = `${size}`
  })
  observer.observe(holder)

  // A canvas is not painted again when the font for one of its letters arrives.
  const repaint = () => shown?.view.request_repaint()
  document.fonts.addEventListener("loadingdone", repaint)
  model.on("remove", () => {
    observer.disconnect()
    document.fonts.removeEventListener("loadingdone", repaint)
    queue.then(() => shown?.remove())
  })
  if (model.picking) pickByKeys(holder, model, () => shown?.view)
  return holder
}

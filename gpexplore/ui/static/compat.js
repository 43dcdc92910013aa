// Every use of a name that BokehJS keeps private. tests/browser/test_compat.py fails when one of them changes.

const CHANNEL = "gpexplore"

export const make = (type, properties = {}) => new (Bokeh.require("base").Models[type])(properties)
export const shaped = (buffer, dtype, shape) => Bokeh.require("core/util/ndarray").ndarray(buffer, {dtype, shape})

// Joins the session. Returns the function that sends to it.
export async function connect(token, receive, lost) {
  const address = `${location.origin.replace("http", "ws")}${location.pathname.replace(/\/+$/, "")}/ws`
  const {document} = await Bokeh.require("client/connection").pull_session(address, token, "")
  const {MessageSentEvent} = Bokeh.require("document")
  document.on_message(CHANNEL, receive)
  document.on_event("connection_lost", lost)
  return (letter) => document._trigger_on_change(new MessageSentEvent(document, CHANNEL, letter))
}

// Each figure is a document of its own, so that no change to one makes Bokeh look at another.
export async function showFigure(figure, holder) {
  const document = new (Bokeh.require("document").Document)({roots: [figure]})
  document.config.notifications = null
  const [view] = await Bokeh.embed.add_document_standalone(document, holder)
  const remove = () => {
    document.clear()
    Bokeh.documents.splice(Bokeh.documents.indexOf(document), 1)
  }
  return {view, remove}
}

// Bokeh would lay the plot out and paint it for each property that `change` sets.
export async function inOnePaint(view, change) {
  let needsLayout = false
  view.invalidate_layout = () => (needsLayout = true)
  view.pause()
  try {
    change()
    await Promise.all([...view.renderer_views.values()].map((renderer) => renderer.ready))
  } finally {
    delete view.invalidate_layout
    view.unpause(true)
  }
  if (needsLayout) return view.invalidate_layout()
  view.invalidate_painters()
  view.repaint()
}

// Bokeh asks the browser for a computed style before it reads any colour, font or width. No style here sets one.
Bokeh.require("core/visuals/visual").VisualProperties.prototype._get_css_value = () => ""
// Likewise for each label that it measures, in case its size is in ems. Here all are in pixels.
Object.defineProperty(Bokeh.require("models/plots/plot_canvas").PlotView.prototype, "base_font_size", {get: () => null})

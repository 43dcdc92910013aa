// Keeps the page equal to the session's tree of parts. mirror.py is its other end.

import {arrange, keepingFocus, rewrite} from "./place.js"

function parsed(css) {
  const sheet = new CSSStyleSheet()
  sheet.replaceSync(css)
  return sheet
}

// What a part's script is given: its properties, and ways to hear and to tell.
class Model {
  #listeners = {}
  #send

  constructor(send) {
    this.#send = send
  }

  // `name` is a property's, "message" or "remove".
  on(name, listener) {
    (this.#listeners[name] ??= []).push(listener)
  }

  tell(name, ...given) {
    for (const listener of this.#listeners[name] ?? []) {
      try {
        listener(...given)
      } catch (error) {
        reportError(error) // the other parts still get their news
      }
    }
  }

  send_msg(message) {
    this.#send({message})
  }

  set(value) {
    this.value = value
    this.#send({value})
  }
}

export class Mirror {
  #parts = new Map()
  #sheets = []
  #scripts = new Map()
  #base = parsed(document.getElementById("mirror-css").textContent)
  #queue = Promise.resolve()
  #send

  constructor(send) {
    this.#send = send
  }

  receive(text) {
    this.#queue = this.#queue.then(() => this.#apply(JSON.parse(text))).catch(reportError)
  }

  // Runs a part's script, unless that is running already.
  start(key, script) {
    const {root, host} = this.#part(key)
    if (host.model) return host.model
    host.model = Object.assign(new Model((letter) => this.#send({to: key, ...letter})), this.#part(key).properties)
    const drawn = script.render({model: host.model, host})
    if (drawn) root.appendChild(document.createElement("div")).append(drawn)
    return host.model
  }

  #part(key) {
    if (!this.#parts.has(key)) {
      const host = document.getElementById(key) ?? document.createElement("div")
      const root = host.attachShadow({mode: "open"})
      root.adoptedStyleSheets = [this.#base]
      this.#parts.set(key, {host, root, properties: {}})
    }
    return this.#parts.get(key)
  }

  async #apply({sheets, parts, gone, messages}) {
    const changes = Object.entries(parts)
    const lacking = new Set(changes.map(([, {script}]) => script).filter((name) => name && !this.#scripts.has(name)))
    await Promise.all([...lacking].map(async (name) => this.#scripts.set(name, await import(`./${name}`))))
    this.#sheets.push(...sheets.map(parsed))
    keepingFocus(() => changes.forEach(([key, change]) => this.#change(key, change)))
    for (const key of gone) {
      this.#parts.get(key)?.host.model?.tell("remove")
      this.#parts.delete(key)
    }
    for (const [key, message] of messages) this.#part(key).host.model.tell("message", message)
  }

  #change(key, {hidden, classes, style, sheets, html, children, script, properties = {}}) {
    const part = this.#part(key), {host, root} = part
    if (hidden !== undefined) host.hidden = hidden
    if (classes !== undefined) host.className = classes
    if (style !== undefined) host.style.cssText = style
    if (sheets) root.adoptedStyleSheets = [this.#base, ...sheets.map((number) => this.#sheets[number])]
    if (html !== undefined) rewrite(root.firstChild ?? root.appendChild(document.createElement("div")), html)
    if (children) arrange(root, children.map((child) => this.#part(child).host))
    Object.assign(host.model ?? part.properties, properties)
    for (const name of host.model ? Object.keys(properties) : []) host.model.tell(name)
    if (script) this.start(key, this.#scripts.get(script))
  }
}

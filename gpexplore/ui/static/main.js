// Joins the frame to its session.

import * as browser from "./browser.js"
import {connect} from "./compat.js"
import {Mirror} from "./mirror.js"
import "./drawer.js"
import "./meanings.js"

let leaving = false
const mirror = new Mirror((letter) => send(letter))
const send = await connect(document.body.dataset.token, (text) => mirror.receive(text), () => leaving || browser.comeBack())
  .catch((error) => {
    // Reloading by itself would go on for ever behind such a proxy.
    browser.toast("This page could not connect to its server. Reload it. If that fails, a proxy may be blocking websockets.", 0)
    throw error
  })
const model = mirror.start("browser", browser)
addEventListener("pagehide", () => model.send_msg({leaving: (leaving = true)}))
model.send_msg({ready: true})

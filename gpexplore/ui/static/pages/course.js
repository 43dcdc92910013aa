// The syllabus, with the answers that answers.js has kept in this browser.

import {element} from "../dom.js"

export function render({model}) {
  const lessons = model.weeks.flatMap((week) => week.lessons)
  const read = () => {
    try {
      return JSON.parse(localStorage.getItem(model.store)) ?? {}
    } catch {
      return {}
    }
  }
  const write = (book) => localStorage.setItem(model.store, JSON.stringify(book))
  // One for each question, undefined where it is still open.
  const answersTo = (lesson) => {
    const given = read().lessons?.[lesson.name]
    return lesson.questions.map((question) => given?.[question])
  }
  const isDone = (lesson) => answersTo(lesson).every(Boolean)
  const open = (lesson, step) => model.send_msg({lesson: lesson.name, step})
  const resume = (lesson) => open(lesson, Math.max(0, answersTo(lesson).findIndex((answer) => !answer)))

  function tally() {
    const given = lessons.flatMap(answersTo).filter(Boolean), right = given.filter((answer) => answer.isRight)
    const done = `${lessons.filter(isDone).length} of ${lessons.length} lessons done`
    return given.length ? `${done}; ${right.length} of ${given.length} predictions right` : done
  }

  function download() {
    const lines = ["Answers to the gpexplore course", `Name: ${name.value}`, `Date: ${new Date().toLocaleDateString("sv")}`, tally()]
    for (const lesson of lessons.filter((each) => answersTo(each).some(Boolean))) {
      lines.push("", "", lesson.title)
      answersTo(lesson).forEach((answer, step) => {
        lines.push("", `${step + 1}. ${lesson.questions[step]}`)
        if (!answer) return lines.push("Not answered.")
        lines.push(`My prediction: ${answer.choice}`, answer.isRight ? "That was right." : `The answer: ${answer.right}`)
        if (answer.explanation) lines.push(answer.explanation)
      })
    }
    const href = URL.createObjectURL(new Blob([lines.join("\n") + "\n"], {type: "text/plain;charset=utf-8"}))
    element("a", {href, download: "answers.txt"}).click()
    setTimeout(() => URL.revokeObjectURL(href), 60000)
  }

  function forget() {
    if (!confirm("Erase your name and all your answers from this browser?")) return
    localStorage.removeItem(model.store)
    draw()
  }

  function entry(lesson) {
    const marks = answersTo(lesson).map((answer, step) => {
      const [state, sign] = !answer ? ["open", step + 1] : answer.isRight ? ["right", "✓"] : ["wrong", "✗"]
      const title = lesson.questions[step] + (answer ? `\nYou predicted: ${answer.choice}` : "")
      const ariaLabel = `${lesson.title}, question ${step + 1}: ${state}`
      return element("button", {className: `mark ${state}`, title, ariaLabel, onclick: () => open(lesson, step)}, sign)
    })
    return element("li", {}, element("button", {className: "title", onclick: () => resume(lesson)}, lesson.title), ...marks)
  }

  const button = (label, onclick, kind = "") => element("button", {className: `button ${kind}`, onclick}, label)
  const name = element("input", {autocomplete: "name", oninput: () => write({...read(), name: name.value})})
  const next = button("", () => resume(lessons.find((lesson) => !isDone(lesson))), "primary")
  const [save, erase] = [button("Download my answers", download), button("Erase them", forget)]
  const [status, weeks] = [element("p", {className: "tally"}), element("div", {className: "weeks"})]

  function draw() {
    const begun = lessons.flatMap(answersTo).some(Boolean)
    Object.assign(next, {textContent: begun ? "Continue" : "Start the course", hidden: lessons.every(isDone)})
    save.disabled = erase.disabled = !begun
    name.value = read().name ?? ""
    status.textContent = tally()
    weeks.replaceChildren(...model.weeks.map((week) =>
      element("section", {}, element("h2", {}, week.heading), element("ul", {}, ...week.lessons.map(entry)))))
  }

  draw()
  for (const type of ["storage", "gp-answered"]) addEventListener(type, draw)
  return element("div", {}, element("div", {className: "desk"}, next, status, element("label", {}, "Your name", name), save, erase), weeks)
}

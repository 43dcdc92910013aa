// The table of candidates. It sorts and searches in the browser, and adds rows as they scroll into sight.

import {element} from "../dom.js"

const ROWS_AT_ONCE = 100
const naturally = new Intl.Collator("en", {numeric: true}).compare

export function render({model}) {
  let [key, direction, matching] = ["rank", 1, []]
  const search = element("input", {type: "search", placeholder: "Search ids", ariaLabel: "Search ids", oninput: update})
  const onlyNew = element("input", {type: "checkbox", onchange: update})
  const count = element("p", {className: "reading", role: "status"})
  const body = element("tbody")
  const heads = element("tr")
  const table = element("table", {}, element("thead", {}, heads), body)
  const scroller = element("div", {className: "table", tabIndex: 0}, table)
  scroller.onscroll = () => scroller.scrollTop + 2 * scroller.clientHeight > scroller.scrollHeight && addRows()

  function sortBy(name) {
    direction = name === key ? -direction : name === "id" || name === "rank" ? 1 : -1
    key = name
    update()
  }

  function cell({values, digits, kind}, row) {
    const value = values[row]
    const places = {minimumFractionDigits: digits, maximumFractionDigits: digits, signDisplay: "negative"}
    const text = value === null ? "–" : value.toLocaleString("en", places).replace("-", "−")
    const meter = kind === "share" ? [element("span", {className: "meter", style: `--share: ${100 * value}%`})] : []
    return element("td", {className: kind}, ...meter, text)
  }

  function addRows() {
    const {id, columns} = model.table
    for (const row of matching.slice(body.rows.length, body.rows.length + ROWS_AT_ONCE)) {
      body.append(element("tr", {}, element("td", {title: id[row]}, id[row]), ...columns.map((each) => cell(each, row))))
    }
  }

  function renew() {
    const columns = [{key: "id", heading: "Id"}, ...(model.table.columns ?? [])]
    if (!columns.some((each) => each.key === key)) [key, direction] = ["rank", 1]
    heads.replaceChildren(...columns.map((each) =>
      element("th", {scope: "col", key: each.key}, element("button", {onclick: () => sortBy(each.key)}, each.heading))))
    update()
  }

  function update() {
    const {id = [], phenotyped, columns = [], unit, reading} = model.table
    const values = columns.find((each) => each.key === key)?.values ?? id
    const wanted = search.value.trim().toLowerCase()
    const compare = key === "id" ? naturally : (a, b) => a - b
    matching = [...id.keys()]
      .filter((row) => id[row].toLowerCase().includes(wanted) && !(onlyNew.checked && phenotyped[row]))
      .sort((a, b) => (values[a] === null) - (values[b] === null) || direction * compare(values[a], values[b]))
    for (const head of heads.cells) head.ariaSort = head.key !== key ? null : direction > 0 ? "ascending" : "descending"
    const share = matching.length < id.length ? `${matching.length.toLocaleString("en")} of ` : ""
    count.textContent = id.length ? `${share}${id.length.toLocaleString("en")} ${unit}. ${reading}` : ""
    body.replaceChildren()
    scroller.scrollTop = 0
    addRows()
  }

  model.on("table", renew)
  renew()
  const title = element("h2", {className: "title"}, "Candidates")
  const filters = element("div", {className: "filters"}, title, element("label", {}, onlyNew, "Unphenotyped only"), search)
  return element("div", {className: "candidates"}, filters, count, scroller)
}

// Keeps a student's answers in their own browser, by lesson and question. The Course page reads them.

export function render({model}) {
  model.on("message", ({lesson, question, answer, explanation}) => {
    try {
      const book = JSON.parse(localStorage.getItem(model.store)) ?? {}
      const given = ((book.lessons ??= {})[lesson] ??= {})
      // Only the first answer is a prediction.
      if (answer) given[question] ??= answer
      if (explanation && given[question]) given[question].explanation = explanation
      localStorage.setItem(model.store, JSON.stringify(book))
      dispatchEvent(new Event("gp-answered"))
    } catch {} // a browser that keeps nothing can still take the lessons
  })
}

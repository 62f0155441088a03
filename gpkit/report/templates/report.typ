// The content arrives as JSON. Typst shows a string as it is, so nothing in it can be markup.
#let report = json(bytes(sys.inputs.report))

#let (navy, grey, rule, wash) = (rgb("#12395b"), rgb("#5b6670"), rgb("#d5dce3"), rgb("#eef3f7"))
#let amber = (rgb("#8a5a00"), rgb("#fdf3dc"))
#let tones = (
  "pass": (rgb("#00664b"), rgb("#e6f4ef")),
  "conditional-pass": amber,
  "conditional-fail": amber,
  "fail": (rgb("#a83a00"), rgb("#fbe9e0")),
)

#set document(title: report.title + ": " + report.subtitle)
#set text(font: report.fonts, fallback: false, size: 9.5pt, lang: report.lang, fill: rgb("#1c2329"))
#set par(leading: if report.lang == "zh" { 0.75em } else { 0.62em }, spacing: 1.05em)
#set list(spacing: 0.75em)
#set page(paper: "a4", margin: (x: 18mm, top: 16mm, bottom: 20mm), footer: context {
  set text(8pt, fill: grey)
  let (before, between, after) = report.page_label
  let pages = before + str(here().page()) + between + str(counter(page).final().first()) + after
  grid(columns: (1fr, auto), gutter: 2em, if report.number == "" { report.title } else { report.number }, pages)
})
#show heading: set text(fill: navy)
#show heading.where(level: 1): it => block(
  above: 1.9em, below: 0.9em, width: 100%, inset: (bottom: 5pt), stroke: (bottom: 0.6pt + rule), sticky: true,
  text(12.5pt, it.body),
)
#show heading.where(level: 2): it => block(above: 1.3em, below: 0.8em, sticky: true, text(10.5pt, it.body))

// A word that is wider than its place may break anywhere, rather than run into the next column or off the page.
#let joint = regex("[-_/]")
#let breakable(words) = if words.split(" ").all(word => word.len() < 7) { words } else {
  layout(room => words.replace(regex("\\S{7,}"), found => {
    let fits(part) = measure(part).width <= room.width
    if fits(found.text) { found.text }
    else if found.text.split(joint).all(fits) { found.text.replace(joint, mark => mark.text + "\u{200b}") }
    else { found.text.clusters().join("\u{200b}") }
  }))
}

#let paragraph(it) = {
  let words = breakable(it.text)
  if it.style == "lead" { block(above: 1.5em, below: 1.3em, text(10.5pt, words)) }
  else if it.style == "note" { block(spacing: 0.9em, breakable: false, sticky: true, text(8pt, fill: grey, words)) }
  else if it.style == "code" { block(fill: wash, inset: 7pt, width: 100%, text(8pt, font: ("DejaVu Sans Mono", ..report.fonts), words)) }
  else if it.style == "end" { block(above: 1.2em, width: 100%, align(center, text(fill: grey, "— " + it.text + " —"))) }
  else { block(words) }
}

#let rows(items) = {
  set text(8.5pt)
  grid(columns: (10em, 1fr), row-gutter: 0.65em, column-gutter: 0.5em,
    ..items.map(((label, words)) => (text(fill: grey, label), breakable(words))).flatten())
}

#let facts(it) = if it.style == "rows" {
  rows(it.items)
} else if it.style == "columns" {
  let lines = it.items.map(((_, words)) => words.split("\n").len())
  let half = range(1, lines.len() + 1).find(count => 2 * lines.slice(0, count).sum() >= lines.sum())
  grid(columns: (1fr, 1fr), column-gutter: 1.5em, rows(it.items.slice(0, half)), rows(it.items.slice(half)))
} else if it.style == "tiles" {
  let widths = it.items.map(((label, words)) => calc.clamp(calc.max(words.clusters().len() * 1.4, 20), 0, 40) * 1fr)
  grid(columns: widths, column-gutter: 5pt, fill: wash,
    ..it.items.map(((label, _)) => grid.cell(inset: (x: 7pt, top: 7pt), text(8pt, fill: grey, breakable(label)))),
    ..it.items.map(((_, words)) => grid.cell(inset: 7pt, text(11pt, weight: "bold", fill: navy, words))))
} else {
  block(breakable: false, sticky: true, inset: (top: 10mm), grid(
    columns: (1fr,) * it.items.len(), column-gutter: 8mm, inset: (top: 5pt), stroke: (top: 0.6pt),
    ..it.items.map(((label, name)) => text(fill: grey, label) + linebreak() + name)))
}

#let cell(it, is-text) = {
  let tone = it.at("tone", default: "")
  let words = if is-text { breakable(it.text) } else { it.text }
  if tone == "" { words } else if tone == "strong" { strong(words) } else { text(fill: tones.at(tone).first(), strong(words)) }
}

#let data-table(it) = block(above: 1.3em, below: 1.3em, breakable: it.rows.len() > if it.fold > 1 { 45 } else { 12 }, {
  let count = it.header.len()
  block(sticky: true, below: 0.6em, text(8.5pt, strong(breakable(it.caption))))
  set par(leading: 0.5em)
  // Each column gets room in proportion to its longest text, in letters; headings may wrap.
  let widths = range(count).map(at => {
    let length(words) = (words.len() + words.clusters().len()) / 2 // a Chinese character counts twice
    let longest = calc.max(..it.rows.map(row => length(row.at(at).text)))
    let word = calc.max(..it.header.at(at).split(regex("[ _]")).map(length))
    (calc.max(calc.min(longest, 32), calc.min(word * 1.15 + 0.5, 15), calc.min(length(it.header.at(at)) / 2, 18)) + if at in it.text_columns { 4.5 } else { 2.5 })
  })
  set text(calc.clamp(930 / widths.sum(), 6, 8.5) * 1pt)
  table(
    columns: widths.map(width => width * 1fr), inset: (x, _) => (left: if x > 0 and x in it.text_columns { 10pt } else { 4pt }, right: 4pt, y: if it.rows.len() > 12 { 2.4pt } else { 3.2pt }),
    align: (x, y) => (if x in it.text_columns { left } else { right }) + (if y == 0 { bottom } else { top }),
    fill: (_, y) => if y == 0 { wash },
    stroke: (x, _) => (bottom: 0.4pt + rule, left: if x > 0 and calc.rem(x * it.fold, count) == 0 { 0.5pt + grey }),
    table.header(..it.header.map(words => text(fill: navy, strong(breakable(words))))),
    ..it.rows.map(row => row.enumerate().map(((at, each)) => cell(each, at in it.text_columns))).flatten(),
  )
})

#if report.letterhead.len() > 0 or report.number != "" or report.logo.len() > 0 {
  set text(8.5pt, fill: grey)
  let logo = if report.logo.len() > 0 {
    let data = bytes(report.logo)
    context {
      let tall = image(data, height: 13mm, alt: "logo")
      box(inset: (right: 4mm), if measure(tall).width > 45mm { image(data, width: 45mm, alt: "logo") } else { tall })
    }
  }
  let lines = report.letterhead.enumerate().map(((at, words)) => {
    if at == 0 { text(11pt, fill: navy, strong(breakable(words))) } else { breakable(words) }
  })
  grid(columns: (auto, 1fr, if report.number.len() > 40 { 30% } else { auto }), align: horizon,
    logo, stack(spacing: 0.6em, ..lines), pad(left: 4mm, if report.number.len() > 40 { breakable(report.number) } else { report.number }))
}
#block(above: 1.8em, below: 1.1em, text(21pt, weight: "bold", fill: navy, report.title))
#block(width: 100%, inset: (bottom: 8pt), stroke: (bottom: 1.2pt + navy), text(11pt, fill: grey, breakable(report.subtitle)))

#let draw(blocks) = for (at, it) in blocks.enumerate() {
  if it.kind == "heading" {
    if it.new_page { pagebreak(weak: true) }
    heading(level: it.level, it.text)
  } else if it.kind == "paragraph" {
    // An introduction stays on the page of what it introduces.
    let next = blocks.at(at + 1, default: it)
    let introduces = next.kind in ("listing", "figure") or next.at("style", default: "") == "code"
    if introduces and it.style == "plain" { block(sticky: true, paragraph(it)) } else { paragraph(it) }
  }
  else if it.kind == "bullets" { list(..it.items.map(breakable)) }
  else if it.kind == "facts" { facts(it) }
  else if it.kind == "listing" { data-table(it) }
  else if it.kind == "banner" {
    let (colour, tint) = tones.at(it.tone)
    block(width: 100%, fill: tint, stroke: (left: 3.5pt + colour), inset: (x: 10pt, y: 8pt), {
      block(below: 0.8em, text(13pt, weight: "bold", fill: colour, it.title))
      breakable(it.text)
    })
  } else if it.kind == "figure" {
    block(breakable: false, above: 1.3em, below: 1.4em, {
      image(bytes(it.svg), width: 100%, alt: it.caption)
      block(above: 0.5em, text(8.5pt, fill: grey, breakable(it.caption)))
    })
  }
}

// The results stay on one page with their signatures, if one can hold them.
#let first = report.blocks.position(it => it.kind == "heading" and it.level == 1)
#let last = report.blocks.position(it => it.at("new_page", default: false))
#draw(report.blocks.slice(0, first))
#if first != none {
  let results = draw(report.blocks.slice(first, last))
  v(1.2em, weak: true)
  layout(room => block(breakable: measure(results, width: room.width).height > room.height, results))
}
#if last != none { draw(report.blocks.slice(last)) }

r"""What the commands of a paper take and show, where pylatexenc would drop or garble them.

Arguments are spelled as pylatexenc does: `*` a star, `[` an optional one, `{` a required one. In a template,
{0} is the last argument, {1} the one before it, and so on.
"""

_GROUPS = {
    ("*[{", "\n\n# {0}\n\n"): "title part chapter",
    ("*[{", "\n\n## {0}\n\n"): "section",
    ("*[{", "\n\n### {0}\n\n"): "subsection frametitle",
    ("*[{", "\n\n#### {0}\n\n"): "subsubsection paragraph subparagraph",
    ("*[{", "\n\n{0}\n\n"): "author date affiliation affil address institute subtitle abstract",
    ("*[{", "\n\nCaption: {0}\n\n"): "caption subcaption",
    ("{", "\n\nKeywords: {0}\n\n"): "keywords",
    ("[{", " (Footnote: {0})"): "footnote footnotetext thanks",
    ("*[{", "[Image: {0}]"): "includegraphics",
    (
        "*[[{",
        "[{0}]",
    ): "cite citep citet citealp citealt citeauthor citeyear parencite textcite autocite newcite",
    ("*{", "[{0}]"): "ref eqref autoref cref Cref pageref",
    ("[{", "\n\n[{0}] "): "bibitem",
    ("{", "\n\n[Not read: the file {0}]\n\n"): "input include subfile bibliography addbibresource",
    ("{{", "{0} <{1}>"): "href",
    ("{", "^{0}"): "textsuperscript",
    ("{", "_{0}"): "textsubscript",
    ("{", "`{0}`"): "texttt",
    ("*{", "“{0}”"): "enquote",
    ("{", "{0}"): "url path doi email mbox fbox text textsf textup textmd textnormal uline centerline num",
    ("[{", "{0}"): "makecell shortstack thead",
    ("[{{", "{0}"): "parbox rotatebox scalebox raisebox textcolor colorbox",
    ("*{{{", "{0}"): "resizebox multicolumn",
    ("[{[{{", "{0}"): "multirow",
    ("{{", "{1}"): "texorpdfstring",
    ("[{{", "{1} {0}"): "SI qty",
    ("", "\n\n"): "par",
    ("", "\n"): "newline linebreak",
    ("", "; "): "and And AND",
    ("", "LaTeX"): "LaTeX",
    ("", "TeX"): "TeX",
    ("", "<"): "textless",
    ("", ">"): "textgreater",
    ("", "|"): "textbar",
    ("", " "): "quad qquad hfill newblock",
    ("[", ""): "toprule midrule bottomrule addlinespace pagebreak printbibliography footnotemark",
    ("*[{", ""): "label index vspace hspace color cellcolor rowcolor cline bibliographystyle pagestyle"
    " thispagestyle pagenumbering captionsetup graphicspath usepackage documentclass hypersetup nocite",
    ("[{{", ""): "setlength addtolength setcounter addtocounter rule fontsize markboth",
    ("{{{", ""): "addcontentsline definecolor specialrule",
    ("", ""): "maketitle tableofcontents listoffigures listoftables appendix centering raggedright raggedleft"
    " noindent indent newpage clearpage cleardoublepage hline bigskip medskip smallskip vfill protect relax"
    " tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge bf it em rm sc sf tt bfseries"
    " itshape scshape ttfamily sffamily rmfamily normalfont selectfont xspace today onecolumn twocolumn"
    " frontmatter mainmatter backmatter makeatletter makeatother tightlist endhead endfirsthead endfoot"
    " endlastfoot arraybackslash FloatBarrier sloppy",
    ("{", ""): "noalign phantom",
}
COMMANDS = {name: form for form, names in _GROUPS.items() for name in names.split()}
FRONT_MATTER = {"title", "subtitle", "author", "date", "affiliation", "affil", "address", "institute"}
FRONT_MATTER |= {"abstract", "keywords", "input"}

TABLES = {"tabular": "[{", "tabular*": "{[{", "tabularx": "{[{", "tabulary": "{[{", "longtable": "[{"}
WRAPPERS = {
    **dict.fromkeys(("figure", "figure*", "table", "table*", "itemize", "enumerate", "description"), "["),
    **dict.fromkeys(("document", "center", "flushleft", "flushright", "quote", "quotation", "titlepage"), ""),
    **dict.fromkeys(("small", "footnotesize", "frontmatter", "threeparttable", "landscape", "frame"), ""),
    **dict.fromkeys(("minipage", "subfigure", "subtable"), "[[[{"),
    **dict.fromkeys(("multicols", "adjustbox", "spacing"), "{"),
    "wrapfigure": "[{[{",
}
SECTIONS = {"abstract": ("", "Abstract"), "thebibliography": ("{", "References")}
FORMULAS = {
    "equation",
    "align",
    "alignat",
    "flalign",
    "gather",
    "multline",
    "eqnarray",
    "displaymath",
    "math",
}
DRAWINGS = {"tikzpicture", "picture", "pspicture"}

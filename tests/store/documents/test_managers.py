from store.documents.roots import items_in

BIB = r"""
@string{jn = {Journal of}}
@article{, title = {No key}, author = {Roe, A.}, year = 2011}
@article{a, title = {{\texttt{grep} in \LaTeX}}, journal = jn # " Eels", DOI = {{10.1000/a\_b}},
  author = {Nu\~nez, A. and \v{S}imek, P. and \'Emile Roux and Lee MS and {Eels \& Co}}}
@article{b, title = {Scopus}, author = {Smith, J.-P., van Dam, K.L.}}
"""
RIS = """TY  - BOOK
BT  - On <i>Anguilla</i>
AU  - Roux, E.

AU  - Lee, M.
ER
TY  - JOUR
TI  - Editorial
AU  - One, A.
TY  - JOUR
TI  - Editorial
AU  - Two, B.
"""


def read(path, text):
    path.write_text(text, newline="\r\n")
    return items_in(str(path))


def names(item):
    return "; ".join(map(str, item.record.authors))


def test_bibtex_as_people_and_databases_write_it(tmp_path):
    _, first, second = read(tmp_path / "a.bib", BIB)
    assert names(first) == "Nuñez, A.; Šimek, P.; Roux, Émile; Lee, MS; Eels & Co"
    assert (first.record.title, first.record.container) == ("grep in LaTeX", "Journal of Eels")
    assert (first.record.doi, first.record.year) == ("10.1000/a_b", None)
    assert names(second) == "Smith, J.-P.; van Dam, K.L."


def test_ris_with_windows_line_ends_and_records_that_are_not_closed(tmp_path):
    items = read(tmp_path / "a.ris", RIS)
    assert list(map(names, items)) == ["Roux, E.; Lee, M.", "One, A.", "Two, B."]
    assert items[0].record.title == "On Anguilla" and len({each.id for each in items}) == 3

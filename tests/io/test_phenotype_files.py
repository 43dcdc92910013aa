import datetime
import gzip

import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_array_equal

from gpexplore.io.options import ReadOptions
from gpexplore.io.phenotypes.records import read_phenotypes
from gpexplore.runtime.errors import UserError


def read(path, known=("a", "b", "c"), **options):
    return read_phenotypes(path, ReadOptions(**options), set(known), [])


def column(*cells, separator="\t"):
    return "".join(f"{name}{separator}{cell}\n" for name, cell in zip(["id", *"abcde"], ["y", *cells], strict=False))


SAVED_FORMS = {
    "plain": "id,y\na,1.5\nb,-2\nc,1200\n",
    "semicolons": "id;y\na;1,5\nb;-2\nc;1.200\n",
    "spaces and decimal commas": "id y\na 1,5\nb -2\nc 1200\n",
    "quoted thousands": 'id,y\n"a","1.5"\nb,-2\nc,"1,200"\n',
    "typographic": "id\ty\na\u00a0\t1.5\nb\t−2\nc\t1\u202f200",
    "mark and carriage returns": "\ufeffid,y\ra,1.5\rb,-2\rc,1200\r",
    "titles and footers": "Trial 7,,\nSite:,Ayr,\n,,\n,id,y\n,a,1.5\n,,\n,b,-2\n,c,1200\n,Mean,400\nSaved in May,,\n",
    "titles that hold other separators": "Trial, north\nYield, in kg\nSorte;y\na;1,5\nb;-2\nc;1200\n",
    "title as wide as the table": "Line means\nid y\na 1.5\nb -2\nc 1200\n",
    "comments": "# from the field book, page 2\n#id\ty\na\t1.5\n# wet\nb\t-2\nc\t1200\n",
    "separator hint": "sep=;\nid;y\na;1,5\nb;-2\nc;1200\n",
    "units": "id,y\n,kg\na,1.5\nb,-2\nc,1200\n",
    "repeated header": "id,y\na,1.5\nid,y\nb,-2\nc,1200\n",
    "padded": ' id , y \n a , 1.5\n"b" ,-2 \nc, "1200"\n',
    "R row names": '"y"\n"a" 1.5\n"b" -2\n"c" 1200\n',
    "R row numbers": '"id" "y"\n"1" "a" 1.5\n"2" "b" -2\n"3" "c" 1200\n',
    "R csv": '"","id","y"\n"1","a",1.5\n"2","b",-2\n"3","c",1200\n',
    "id last": "y,Sorte\n1.5,a\n-2,b\n1200,c\n",
    "PLINK": "#FID IID y\nf a 1.5\nf b -2\nf c 1200\n",
    "TASSEL": "<Trait>\ty\t\na\t1.5\nb\t-2\nc\t1200\n",
    "no header": "a,1.5\nb,-2\nc,1200\n",
    "PLINK without header": "f a 1.5\nf b -2\nf c 1200\n",
    "gzip": gzip.compress(b"id,y\na,1.5\nb,-2\nc,1200\n"),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_every_saved_form_gives_the_same_records(write, form):
    records = read(write("p.txt", SAVED_FORMS[form]))
    assert records.ids == ("a", "b", "c")
    (trait,) = records.columns
    assert trait == "y" or "header" in form
    assert_array_equal(records.numbers(trait)[0], [1.5, -2, 1200])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("id,y\n", "holds no table"),
        ("id,y\na,1,5\nb,2,5\n", "line 2 .a. has 3 cells, not 2"),
        ("id,y,\na,1,5\nb,2,\n", "has 3 cells"),
        ("Sorte,y\na,1,5\nb,2,5\n", "has 3 cells"),
        ("id,y\n1,1,5\n2,2,5\n", "has 3 cells"),
        ("id,x,y\na,1,2\nb,3\nc,4,5\n", "line 3 .b. has 2 cells"),
        ('id,y\na,"1\nb,2\n', "line 2: a quotation mark"),
        ('id,y\na,"1\nb,2\nc,3"\n', "line 2: a quotation mark"),
        ("id,y\na,1\n,2\nc,3\n", "line 3 has values but no id"),
        (column(1, "dead", 3), 'line 3: y of b holds "dead"'),
        (column(1, "inf", 3), "finite"),
        (column(1, "1e999", 3), "finite"),
        (column("1,250", "2,500"), "decimal="),
        (column("1.250", "2.500", separator=";"), "decimal="),
        (column(-9, -12, 4), 'missing="none"'),
        (column(-9, -8, 8), 'missing="none"'),
        ("id,y,y\na,1,2\nb,3,4\n", "more than one column named y"),
        ("id,yy\na,1\nb,2\n", "no column y. Did you mean yy"),
        (b"id,y\n\x81\x8d\x8f,1\n", "encoding="),
        (gzip.compress(b"id,y\na,1\n")[:-6], "damaged"),
        (b"PK\x03\x04 and no more", "damaged"),
    ],
)
def test_faults_are_named(write, content, message):
    with pytest.raises(UserError, match=message):
        read(write("p.txt", content)).numbers("y")


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        (column("NA", ".", "", "NaN", 0), {}, [np.nan] * 4 + [0]),
        (column(-9, "-999.0", 4), {}, [np.nan, np.nan, 4]),
        (column(-999, -12, 4), {}, [np.nan, -12, 4]),
        (column(-9, -12, 4), {"missing": "none"}, [-9, -12, 4]),
        (column("-9.0", -12, "Dead"), {"missing": "-9,dead"}, [np.nan, -12, np.nan]),
        (column("1,250", "2,500"), {"decimal": "point"}, [1250, 2500]),
        (column("1,250", "2,500"), {"decimal": "comma"}, [1.25, 2.5]),
        (column("12%", "7.5 %"), {}, [12, 7.5]),
        ("id,x,y\na,1\nb,2,3\nc,4\n", {}, [np.nan, 3, np.nan]),
        (column(1, 2).encode("utf-16"), {"encoding": "utf-16"}, [1, 2]),
    ],
)
def test_values(write, content, options, expected):
    assert_array_equal(read(write("p.txt", content), **options).numbers("y")[0], expected)


def test_ids_stay_as_typed(write):
    ids = ("0101", "101", "NA", "Ré, 2")
    assert read(write("p.csv", 'id,y\n0101,1\n101,2\nNA,3\n"Re\u0301, 2",4\n'), ids).ids == ids


def test_numbers_are_not_mistaken_for_numeric_ids(write):
    records = read(write("p.csv", ",plot,line,y\n1,1,3,2\n2,2,3,1\n3,3,1,3\n"), "123")
    assert (records.ids, records.columns) == (("3", "3", "1"), ("plot", "y"))


def test_two_id_columns_need_the_option(write):
    path = write("p.csv", "old,new,y\na,b,1\nb,a,2\n")
    with pytest.raises(UserError, match="id_column="):
        read(path)
    assert read(path, id_column="new").ids == ("b", "a")


def test_a_stray_remark_spoils_only_its_own_column(write):
    records = read(write("p.csv", "id,site,x,y\na,N,1,1\nb,NA,lost,2\nc,S,3,3\n"))
    assert records.trait_names() == ("x", "y")
    assert records.labels("site") == ("N", None, "S")
    assert_array_equal(records.numbers("y")[0], [1, 2, 3])


def test_tassel_types(write):
    records = read(
        write("p.txt", "<Phenotype>\ntaxa\tfactor\tdata\tcovariate\nTaxa\trep\ty\tq\na\t1\t2\t3\nb\t2\t3\t4\n")
    )
    assert records.trait_names() == ("y",)
    assert [records.is_numeric(name) for name in records.columns] == [False, True, True]


def test_workbook_cells_read_as_shown(workbook):
    sown = datetime.datetime(2020, 5, 1)
    path = workbook(notes=[["Read me"]], data=[["id", "sown", "y"], [7.0, sown, 1.234], [], [8, None, "2,5"]])
    book = openpyxl.load_workbook(path)
    book["data"]["A4"].number_format = "000"
    book.save(path)
    records = read(path, ["7", "008"])
    assert (records.ids, records.labels("sown")) == (("7", "008"), ("2020-05-01", None))
    assert_array_equal(records.numbers("y")[0], [1.234, 2.5])


def test_two_sheets_need_the_option(workbook):
    path = workbook(early=[["id", "y"], ["a", 1]], late=[["id", "y"], ["a", 2]])
    with pytest.raises(UserError, match="sheet="):
        read(path)
    assert read(path, sheet="late").numbers("y")[0] == [2]


def test_workbook_of_text_with_points_between_thousands(workbook):
    path = workbook(data=[["id", "x", "y"], ["a", "1,5", "1.250"], ["b", "2,25", "900"]])
    assert_array_equal(read(path).numbers("y")[0], [1250, 900])

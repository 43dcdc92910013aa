import gzip
import tempfile

import pytest

from gpexplore.io.options import ReadOptions
from gpexplore.io.uploads import Upload, check_uploads, read_uploads
from gpexplore.runtime.errors import UserError

GENOTYPES, PHENOTYPES = b"id,k,l\na,0,2\nb,1,0\n", b"id,y\na,1\nb,2\n"


@pytest.fixture
def sent(tmp_path, monkeypatch):
    """Makes uploads, in two pieces each, with `tmp_path` as the folder for temporary files."""
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    made = []

    def send(name, content):
        made.append(upload := Upload(name, len(content)))
        upload.append(content[:3])
        upload.append(content[3:])
        return [upload]

    yield send
    for upload in made:
        upload.discard()


@pytest.mark.parametrize("name", ["../calls.CSV.gz", "C:\\data\\calls.CSV.gz"])
def test_names_show_in_notes_and_leave_no_file(sent, name, tmp_path):
    uploads = {"genotypes": sent(name, gzip.compress(GENOTYPES)), "phenotypes": sent("my yields", PHENOTYPES)}
    dataset = read_uploads(uploads, ReadOptions())
    assert dataset.genotypes.calls().tolist() == [[0, 1], [2, 0]]
    assert "from calls.CSV.gz" in dataset.notes[0]
    assert not list(tmp_path.iterdir())
    with pytest.raises(UserError, match=r"^my yields has no column"):
        dataset.phenotypes.numbers("z")


def test_a_refusal_names_the_users_file_and_leaves_nothing(sent, tmp_path):
    with pytest.raises(UserError, match=r"^twice\.csv has duplicate ids"):
        read_uploads({"genotypes": sent("twice.csv", GENOTYPES + b"a,2,2\n")}, ReadOptions())
    assert not list(tmp_path.iterdir())


def test_the_cap_holds_for_what_is_announced_and_for_what_arrives():
    uploads = {"genotypes": [Upload("a.vcf", 2 * 10**6)], "phenotypes": [Upload("b.csv", 5)]}
    check_uploads(uploads, 3 * 10**6)
    with pytest.raises(UserError, match="the limit is 2 MB"):
        check_uploads(uploads, 2 * 10**6)
    with pytest.raises(UserError, match="changed while it was being sent"):
        uploads["phenotypes"][0].append(b"six by")

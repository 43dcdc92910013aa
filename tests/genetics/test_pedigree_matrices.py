import naive_matrices as naive
import numpy as np
import pytest

from gpexplore.genetics import relatives
from gpexplore.genetics.grm import relationship_kernel
from gpexplore.genetics.grm.weighted import vanraden
from gpexplore.genetics.pedigree import Pedigree
from gpexplore.runtime.errors import UserError


def raw(kernel):
    return kernel.dense() * kernel.pedigree_scale


def partly_genotyped(n_genotyped):
    sire, dam = naive.random_parents(60, 8, unknown=0.08, selfed=0.1)
    members = np.random.default_rng(1).permutation(60)
    family = relatives.Relatives(Pedigree(sire, dam), members, n_genotyped)
    return family, naive.numerator_matrix(sire, dam)[np.ix_(members, members)], naive.linked_calls(n_genotyped, 90)


@pytest.mark.parametrize("kind", [{}, {"unknown": 0.3}, {"selfed": 0.4}, {"unknown": 0.2, "selfed": 0.3}], ids=str)
def test_a_equals_the_recursion(kind):
    sire, dam = naive.random_parents(70, 5, **kind)
    np.testing.assert_allclose(Pedigree(sire, dam).relationships(), naive.numerator_matrix(sire, dam), atol=1e-14)


def test_selfing_halves_heterozygosity_in_each_generation():
    parent = np.arange(-1, 9)
    assert Pedigree(parent, parent).relationships().diagonal() - 1 == pytest.approx(1 - 0.5 ** np.arange(10))


def test_generations_and_ancestors():
    pedigree = Pedigree(np.array([-1, -1, -1, 0, 3, 2]), np.array([-1, -1, -1, 1, -1, 4]))
    assert pedigree.generations().tolist() == [0, 0, 0, 1, 2, 3]
    kept = pedigree.with_ancestors(np.arange(6) == 4)
    assert np.flatnonzero(kept).tolist() == [0, 1, 3, 4]
    assert np.array_equal(pedigree.restricted_to(kept).relationships(), pedigree.relationships()[np.ix_(kept, kept)])


def test_a_is_scaled_among_the_genotyped():
    family, expected, _ = partly_genotyped(35)
    np.testing.assert_allclose(relatives.pedigree_kernel(family).dense(), expected / naive.scale_of(expected[:35, :35]))


def test_single_step_equals_the_inverse_of_its_usual_form():
    family, expected, calls = partly_genotyped(35)
    a = relatives.pedigree_kernel(family)
    blended = relatives.blended_with_pedigree(relationship_kernel(vanraden(naive.packed(calls))), a)
    found = relatives.extended_to_relatives(blended, a, relatives.regression_on_genotyped(a, 35))
    np.testing.assert_allclose(raw(found), naive.single_step(naive.raw_matrix("vanraden", calls), expected), atol=1e-9)


@pytest.mark.parametrize("n_genotyped", [35, 60])
def test_segregation_starts_from_those_who_lack_a_genotyped_parent(n_genotyped):
    family, expected, calls = partly_genotyped(n_genotyped)
    founders, t = naive.founder_contributions(family.pedigree.sire, family.pedigree.dam, family.members[:n_genotyped])
    descent = relatives.trace_descent(family)
    assert descent.founders.tolist() == founders
    found = relatives.founder_kernel(descent, relatives.pedigree_kernel(family))
    np.testing.assert_allclose(raw(found), t @ expected[np.ix_(founders, founders)] @ t.T, atol=1e-12)
    z, p = naive.centred(calls), calls.mean(axis=0) / 2
    b = 2 * z - t @ z[founders]
    found = relatives.segregation_kernel(descent, relationship_kernel(vanraden(naive.packed(calls))))
    np.testing.assert_allclose(raw(found), b @ b.T / np.sum(2 * p * (1 - p)), atol=1e-12)


def test_segregation_is_refused_where_all_are_founders():
    family = relatives.Relatives(
        Pedigree(np.array([-1, -1, 0, 0]), np.array([-1, -1, 1, 1])), np.array([0, 2, 3, 1]), 3
    )
    with pytest.raises(UserError, match="model=mi"):
        relatives.trace_descent(family)

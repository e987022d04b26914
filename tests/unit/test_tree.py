import json
from hashlib import sha256

import pytest

from deciban.audit import tree
from deciban.audit.checkpoints import NoteError, SigningKey, VerifierKey


def naive_root(leaves):
    """RFC 6962's recursive definition, as an oracle."""
    if len(leaves) < 2:
        return leaves[0] if leaves else sha256().digest()
    split = 1
    while split * 2 < len(leaves):
        split *= 2
    return sha256(b"\x01" + naive_root(leaves[:split]) + naive_root(leaves[split:])).digest()


def hashes(leaves, spans):
    return [naive_root(leaves[start:end]) for start, end in spans]


def test_roots_and_proofs_agree_with_the_definition_at_every_size():
    frontier, leaves = tree.Frontier(), []
    for size in range(1, 40):
        leaves.append(tree.leaf_hash(bytes([size])))
        frontier.append(leaves[-1])
        root = frontier.root()
        assert root == naive_root(leaves)
        for at in range(size):
            proof = hashes(leaves, tree.inclusion_spans(at, size))
            assert tree.verify_inclusion(leaves[at], at, size, proof, root)
            assert not tree.verify_inclusion(tree.leaf_hash(b"other"), at, size, proof, root)
            proof, old = hashes(leaves, tree.consistency_spans(at + 1, size)), leaves[: at + 1]
            assert tree.verify_consistency(at + 1, size, proof, naive_root(old), root)
            assert not tree.verify_consistency(at + 1, size, proof, tree.EMPTY_ROOT, root)


def test_the_published_vectors_are_accepted_refused_and_reproduced(shared):
    vectors = json.loads((shared / "data/rfc6962-vectors.json").read_text())
    leaves, raw = [tree.leaf_hash(bytes.fromhex(leaf)) for leaf in vectors["leaves"]], bytes.fromhex
    frontier, roots = tree.Frontier(), [tree.EMPTY_ROOT.hex()]
    for leaf in leaves:
        frontier.append(leaf)
        roots.append(frontier.root().hex())
    assert roots == vectors["roots_by_size"]
    for v in vectors["inclusion"]:
        proof = list(map(raw, v["proof"]))
        found = tree.verify_inclusion(
            raw(v["leaf_hash"]), v["index"], v["size"], proof, raw(v["root"])
        )
        assert found == v["valid"], v["name"]
        if found and v["root"] in roots:
            assert hashes(leaves, tree.inclusion_spans(v["index"], v["size"])) == proof
    for v in vectors["consistency"]:
        proof, sizes = list(map(raw, v["proof"])), (v["size1"], v["size2"])
        found = tree.verify_consistency(*sizes, proof, raw(v["root1"]), raw(v["root2"]))
        assert found == v["valid"], v["name"]
        if found and v["root2"] in roots:
            assert hashes(leaves, tree.consistency_spans(*sizes)) == proof


def test_the_example_of_the_signed_note_specification_verifies(shared):
    example = json.loads((shared / "data/signed-note-example.json").read_text())
    assert VerifierKey.parse(example["vkey"]).signed_text(example["note"]) == example["text"]


def test_a_checkpoint_opens_only_unchanged_and_with_its_own_key():
    key = SigningKey.parse(SigningKey.generate().secret())
    note, verifier = key.sign(7, tree.EMPTY_ROOT), VerifierKey.parse(str(key.verifier))
    witness = SigningKey.generate()
    cosigned = note + witness.sign(7, tree.EMPTY_ROOT).rpartition("\n\n")[2]
    assert verifier.open(note).size == verifier.open(cosigned).size == 7
    with pytest.raises(NoteError, match="does not match"):
        verifier.open(note.replace("\n7\n", "\n8\n"))
    with pytest.raises(NoteError, match="not signed"):
        witness.verifier.open(note)

// Checks a checkpoint and proofs, read as JSON, with the Go project's own sumdb packages.
package main

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

type claim struct {
	Key, Old, New string
	Consistency   []string
	Entries       []struct {
		Position int64
		Entry    string
		Proof    []string
	}
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func open(text string, key note.Verifier) (int64, tlog.Hash) {
	signed, err := note.Open([]byte(text), note.VerifierList(key))
	must(err)
	lines := strings.Split(signed.Text, "\n")
	size, err := strconv.ParseInt(lines[1], 10, 64)
	must(err)
	root, err := tlog.ParseHash(lines[2])
	must(err)
	return size, root
}

func hashes(steps []string) []tlog.Hash {
	proof := make([]tlog.Hash, len(steps))
	for i, step := range steps {
		_, err := hex.Decode(proof[i][:], []byte(step))
		must(err)
	}
	return proof
}

func main() {
	var c claim
	must(json.NewDecoder(os.Stdin).Decode(&c))
	key, err := note.NewVerifier(c.Key)
	must(err)
	oldSize, oldRoot := open(c.Old, key)
	size, root := open(c.New, key)
	must(tlog.CheckTree(hashes(c.Consistency), size, root, oldSize, oldRoot))
	for _, e := range c.Entries {
		must(tlog.CheckRecord(hashes(e.Proof), size, root, e.Position, tlog.RecordHash([]byte(e.Entry))))
	}
	fmt.Println("accepted", len(c.Entries))
}

// Checks a log with Go's sumdb packages, which share no code with the ledger.
// It reads one JSON job on standard input, and exits with 1 at the first thing that fails.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

type job struct {
	Key        string
	Checkpoint string
	Inclusions []struct {
		Position int64
		Entry    string
		Hashes   []tlog.Hash
	}
	Earlier []struct {
		Checkpoint string
		Hashes     []tlog.Hash
	}
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func open(signed string, verifier note.Verifier) tlog.Tree {
	opened, err := note.Open([]byte(signed), note.VerifierList(verifier))
	must(err)
	lines := strings.Split(opened.Text, "\n")
	if lines[0] != verifier.Name() {
		log.Fatal("wrong origin")
	}
	size, err := strconv.ParseInt(lines[1], 10, 64)
	must(err)
	root, err := tlog.ParseHash(lines[2])
	must(err)
	return tlog.Tree{N: size, Hash: root}
}

func main() {
	var asked job
	must(json.NewDecoder(os.Stdin).Decode(&asked))
	verifier, err := note.NewVerifier(asked.Key)
	must(err)
	tree := open(asked.Checkpoint, verifier)
	for _, proof := range asked.Inclusions {
		leaf := tlog.RecordHash([]byte(proof.Entry))
		must(tlog.CheckRecord(proof.Hashes, tree.N, tree.Hash, proof.Position, leaf))
	}
	for _, proof := range asked.Earlier {
		old := open(proof.Checkpoint, verifier)
		must(tlog.CheckTree(proof.Hashes, tree.N, tree.Hash, old.N, old.Hash))
	}
	fmt.Println(tree.N, len(asked.Inclusions), len(asked.Earlier))
}

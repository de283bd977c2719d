// Package rust is Tenon's provider for Rust. Importing it registers it.
//
// It runs no compiler and no build script. It expands macro_rules! macros itself
// and resolves their output like any other code; a name in a macro that it cannot
// expand is uncertain. Every cfg is taken to be on at once, so the variants of
// one item change together. It assumes that the code compiles.
package rust

import (
	"path"

	grammar "github.com/tree-sitter/tree-sitter-rust/bindings/go"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/rust/internal/cargo"
	"github.com/tenon-refactor/tenon/provider"
)

func init() { provider.Register(New()) }

// New returns the provider.
func New() provider.Provider { return language{} }

type language struct{}

func (language) Name() string { return "rust" }

func (language) Owns(name string) bool { return path.Ext(name) == ".rs" }

func (language) Analyze(snapshot *provider.Snapshot) provider.Analysis {
	rules := &rules{project: cargo.NewProject(snapshot)}
	return &analysis{binder.NewAnalysis(snapshot, rules), rules}
}

type analysis struct {
	*binder.Analysis
	rules *rules
}

type (
	node   = syntax.Node
	decl   = binder.Decl
	ty     = binder.Type
	env    = binder.Env
	region = provider.Location
)

var rustGrammar = &syntax.Grammar{Language: grammar.Language, Repair: repair}

// rules implements [binder.Rules], and holds what is known of one snapshot.
type rules struct {
	language
	project *cargo.Project
	moduleMemos
	searchMemos
	nameMemos
	macroMemos
	traitMemos
	typeMemos
}

// A resolver is the rules at work on one task.
type resolver struct {
	*binder.Task
	*rules
}

func (*rules) Grammar(string) *syntax.Grammar { return rustGrammar }

func (*rules) NameOf(n node) string { return nameOf(n) }

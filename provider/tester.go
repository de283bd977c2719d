package provider

import "context"

// A Tester is an [Analysis] of a language whose tests can be run and measured.
type Tester interface {
	// Statements divides all of a file's code, in source order. It gives
	// [errors.ErrUnsupported] for a file that also has parts which are not statements.
	Statements(ctx context.Context, path string) ([]Statement, error)
	// Suites returns the language's test suites: all that it finds in the repository,
	// or else the one that a user's shell command runs.
	Suites(ctx context.Context, command string) ([]Suite, error)
}

// A Statement is the unit in which code changes and is covered. Its text does not
// include that of the statements within it.
type Statement struct {
	// Kind is its form of syntax, and Depth the number of statements around it.
	Kind  string
	Depth int
	// Tokens are its own words, literals and punctuation, without comments.
	Tokens []Span
	Nature Nature
	// Arms are offsets that must run too: the start of each branch, or of a body.
	Arms []int
	// Skippable is true where taking no arm is a way of its own, as for a lone if.
	Skippable bool
	// Blind, unless empty, says why coverage cannot show that all of it ran.
	Blind string
	// InTest is true in tests and their helpers.
	InTest bool
	// Callable is set for the head of a function.
	Callable *Callable
}

// A Callable is what the callers of a function rely on.
type Callable struct {
	// Name is the offset of the name that they call: for a constructor, its class's.
	Name       int
	Async      bool
	Parameters []Formal
	// Checked is true where a call that was built is known to fit, though it did not run.
	Checked bool
}

// A Formal is a parameter. Its Name is what calls must match: a name, a type, or nothing.
type Formal struct {
	Name     string
	Optional bool
}

// A Nature says what would show that a statement works.
type Nature uint8

// The natures.
const (
	// Executable statements must run.
	Executable Nature = iota
	// Declarative ones, such as a constant of a compiled language, never run. Code that uses them must.
	Declarative
	// Importing ones only make names visible. Their file must be built or loaded.
	Importing
	// Inert ones leave no trace at run time.
	Inert
)

// A Suite is one command's worth of tests.
type Suite interface {
	Describe() SuiteInfo
	// Run runs the tests once, with coverage, in a copy of the repository that it
	// may change. Failing tests are no error.
	Run(context.Context, TestEnvironment) (*TestRun, error)
}

// SuiteInfo is what is known of a suite before it runs.
type SuiteInfo struct {
	// Name is the runner, and its folder if that is not the root.
	Name string
	// Ambient are the names of files that would alter the run from a folder above the copy.
	Ambient []string
	// SamePath asks for each copy at the same path, because the runner's cache goes by
	// path. That cache must go by contents too, or it could run an earlier copy's code.
	SamePath bool
}

// A TestEnvironment is where a suite runs.
type TestEnvironment struct {
	// Snapshot describes the copy at Root. Scratch is an empty folder beside it.
	Snapshot      *Snapshot
	Root, Scratch string
	// Measure holds, by path, the statements whose coverage matters most. It is nil
	// where only the tests' outcome does.
	Measure map[string][]Statement
	// Getenv reads the environment that commands get.
	Getenv func(name string) string
	// Exec runs a command under the time limit, with no secrets in its environment.
	Exec func(context.Context, Command) (*Exit, error)
}

// A Command is a program to run.
type Command struct {
	Args []string
	// Dir is relative to the copy's root. Env adds NAME=value entries.
	Dir string
	Env []string
	// Line, if set, is given each line of standard output, and standard error too
	// unless Quiet is set, and returns the text to keep for people.
	Line  func(line string) string
	Quiet bool
}

// An Exit is how a command ended.
type Exit struct {
	// Code is 127 for a program that is missing, as in a shell.
	Code     int
	TimedOut bool
	// Output is the end of what it printed.
	Output string
}

// A TestRun is the outcome of a suite.
type TestRun struct {
	Exit
	// Missing, unless empty, says that the runner is not installed.
	Missing string
	// Passed and Failed hold the tests, and whatever could not be built or loaded.
	// Retried holds those that failed before they passed.
	Passed, Failed, Retried []string
	// Narrowed holds the signs that some tests were left out, and ScopeUnknown is true
	// where there is no telling.
	Narrowed     []string
	ScopeUnknown bool
	Coverage     Coverage
}

// Coverage is what ran.
type Coverage struct {
	// Tool names what measured it. Fault, unless empty, says why nothing did, and what to install.
	Tool, Fault string
	// Regions are by path. An offset ran if the regions around it all have a count;
	// the innermost says how often.
	Regions map[string][]Region
}

// A Region is code and how often it ran.
type Region struct {
	Span
	Count int64
}

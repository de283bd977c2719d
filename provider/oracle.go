package provider

import "context"

// An Oracle is a second opinion, such as a language server, on the occurrences
// that a provider left uncertain. Nothing depends on one: its error leaves a plan
// as it was. It is safe for concurrent use.
type Oracle interface {
	// Definitions returns, for each site in turn, the names of the declarations
	// that it means; none where the oracle does not know.
	Definitions(context.Context, Consultation) ([][]Location, error)
	Close() error
}

// A Consultation is the questions that one plan has for an oracle.
type Consultation struct {
	// Snapshot is the state that the answers must hold for.
	Snapshot *Snapshot
	// Provider is the language of the sites.
	Provider Provider
	Sites    []Location
}

// Package all registers every language that Tenon has. A program that needs only
// some imports those instead, and links only their grammars.
package all

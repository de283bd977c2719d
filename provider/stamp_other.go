//go:build !linux && !darwin

package provider

import "io/fs"

const openNonBlocking = 0

// stampOf trusts nothing where there is no change time, since a program can set
// the modification time back. Files are then read and compared on every look.
func stampOf(fs.FileInfo) (s stamp, trusted bool) { return stamp{}, false }

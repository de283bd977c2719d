package provider

import "testing"

func TestSieveAgreesWithTheScan(t *testing.T) {
	content := []byte("import * as café from './a_b';\r\nclass Größe extends B2 { $x = 1 }\nlast")
	file := NewFile("a.ts", content)
	for start := range content {
		for end := start + 1; end <= len(content); end++ {
			if word := content[start:end]; file.holds(newNeedle(string(word))) != holdsWord(content, word) {
				t.Errorf("the sieve and the scan differ on %q", word)
			}
		}
	}
	if file.sieve.bits.Load() == nil {
		t.Error("no sieve was made")
	}
}

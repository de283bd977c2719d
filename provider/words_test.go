package provider

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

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

func TestFindAgreesWithARegularExpression(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func(length int) (s string) {
		for range length {
			s += string("ezZ_ "[random.IntN(4+length/10%2)])
		}
		return s
	}
	for range 5000 {
		content, word := text(10+random.IntN(10)), text(1+random.IntN(3))
		var wanted []Span
		for _, m := range regexp.MustCompile(`\b`+word+`\b`).FindAllStringIndex(content, -1) {
			wanted = append(wanted, Span{m[0], m[1]})
		}
		if got := NewFile("a", []byte(content)).Find(word); !slices.Equal(got, wanted) {
			t.Fatalf("%q in %q: got %v, want %v", word, content, got, wanted)
		}
	}
}

func TestKeptFindsAgreeWithTheScan(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func() string { return "w" + strconv.Itoa(random.IntN(1+random.IntN(200))) }
	var text strings.Builder
	for text.Len() < 4*bytesPerKeptFind {
		text.WriteString(word() + " ")
	}
	file := NewFile("a.rs", []byte(text.String()))
	for range 2000 {
		sought := word()
		found := file.Find(sought)
		if !slices.Equal(found, file.scan(sought)) {
			t.Fatalf("%s is found at %v", sought, found)
		}
		clear(found) // the result is the caller's own
	}
}

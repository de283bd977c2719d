package refactor

import (
	"context"
	"regexp"
	"slices"
	"sync"

	"github.com/tenon-refactor/tenon/provider"
)

// commonTrivia is what most formats agree on. The // of a URL starts no comment,
// nor an apostrophe within a word a string.
var commonTrivia = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)\w(?:'|://)|(//.*|/\*(?s:.*?)\*/|^\x{FEFF}?[ \t]*#.*)|("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')`)
})

// trivia returns a file's comments and strings, by its provider or else by common rules.
func (v *view) trivia(ctx context.Context, file *provider.File) (trivia []provider.Trivia, err error) {
	if lang := v.languageOf(file.Path()); lang != noLanguage {
		if lexer, ok := v.analysis(lang).(provider.Lexer); ok {
			return lexer.Trivia(ctx, file.Path())
		}
	}
	for _, m := range commonTrivia().FindAllSubmatchIndex(file.Bytes(), -1) {
		if isComment, isString := m[2] >= 0, m[4] >= 0; isComment || isString {
			trivia = append(trivia, provider.Trivia{Span: provider.Span{Start: m[0], End: m[1]}, IsComment: isComment})
		}
	}
	return trivia, nil
}

// triviaAt returns the one of the sorted trivia in which an offset lies.
func triviaAt(trivia []provider.Trivia, offset int) (provider.Trivia, bool) {
	i, _ := slices.BinarySearchFunc(trivia, offset+1, func(t provider.Trivia, offset int) int { return t.Start - offset })
	if i > 0 && offset < trivia[i-1].End {
		return trivia[i-1], true
	}
	return provider.Trivia{}, false
}

package refactor

import (
	"crypto/rand"
	"fmt"
	"slices"
	"sync"
	"time"
)

const (
	tokenLife = 15 * time.Minute
	// What one repository's previews may hold; the oldest go first.
	maxPendingPlans = 16
	maxPendingBytes = 64 << 20
	// maxSpentTokens is how many tokens are remembered, to say what became of them.
	maxSpentTokens = 256
)

// A Token confirms one previewed plan, once, in the process and the repository
// that issued it. Only its ID is needed to apply it.
type Token struct {
	ID      string
	Expires time.Time
	// Warnings are the plan's, and those that the preview added.
	Warnings []Warning
}

type ticket struct {
	Token
	root string
	plan *Plan
	size int
}

type spentToken struct {
	id, root string
	refusal  Refusal
}

type tokenStore struct {
	mu      sync.Mutex
	pending []ticket // oldest first
	spent   []spentToken
}

func (s *tokenStore) issue(root string, plan *Plan) Token {
	var id [16]byte
	_, _ = rand.Read(id[:]) // it cannot fail
	issued := ticket{Token{fmt.Sprintf("%x", id), time.Now().Add(tokenLife), slices.Clone(plan.Warnings)}, root, plan, plan.size()}

	s.mu.Lock()
	defer s.mu.Unlock()
	s.expire()
	count, size := 1, issued.size
	for i, t := range slices.Backward(s.pending) {
		if t.root == root {
			if count, size = count+1, size+t.size; count > maxPendingPlans || size > maxPendingBytes {
				s.retire(i, refuse(StatusTokenUnknown, "later previews took this token's place; preview again"))
			}
		}
	}
	s.pending = append(s.pending, issued)
	return issued.Token
}

// size estimates the memory that a plan holds.
func (p *Plan) size() (size int) {
	for _, file := range p.sources {
		size += len(file.Bytes())
	}
	for _, file := range p.Files {
		for _, edit := range file.Edits {
			size += len(edit.Before) + len(edit.After) + 64
		}
	}
	for _, create := range p.Creates {
		size += len(create.Content)
	}
	return size + 256*(len(p.Uncertain)+len(p.Mentions))
}

// plan returns the plan of a token, and spends the token if asked to.
func (s *tokenStore) plan(root, id string, spend bool) (*Plan, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.expire()
	if i := slices.IndexFunc(s.pending, func(t ticket) bool { return t.ID == id && t.root == root }); i >= 0 {
		plan := s.pending[i].plan
		if spend {
			s.retire(i, refuse(StatusTokenUnknown, "an earlier attempt spent this token and wrote nothing; preview again"))
		}
		return plan, nil
	}
	for _, t := range slices.Backward(s.spent) {
		if t.id == id && t.root == root {
			return nil, &t.refusal
		}
	}
	return nil, refuse(StatusTokenUnknown, "no preview in this process and repository gave that token; preview, then apply with its token")
}

func (s *tokenStore) applied(root, id, transaction string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.remember(spentToken{id, root, *refuse(StatusTokenUnknown, "this token was applied already, as transaction %s", transaction)})
}

func (s *tokenStore) expire() {
	for len(s.pending) > 0 && time.Now().After(s.pending[0].Expires) {
		s.retire(0, refuse(StatusTokenExpired, "a token lasts %d minutes; preview again", int(tokenLife.Minutes())))
	}
}

func (s *tokenStore) retire(i int, why *Refusal) {
	s.remember(spentToken{s.pending[i].ID, s.pending[i].root, *why})
	s.pending = slices.Delete(s.pending, i, i+1)
}

func (s *tokenStore) remember(t spentToken) {
	s.spent = append(slices.Delete(s.spent, 0, max(len(s.spent)+1-maxSpentTokens, 0)), t)
}

func (s *tokenStore) clear() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pending, s.spent = nil, nil
}

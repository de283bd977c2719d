package parallel

import (
	"slices"
	"testing"
)

func TestMapKeepsOrder(t *testing.T) {
	if got := Map([]int{1, 2, 3, 4}, func(n int) int { return n * n }); !slices.Equal(got, []int{1, 4, 9, 16}) {
		t.Errorf("got %v", got)
	}
}

func TestAPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if cause := recover(); cause != "broken" {
			t.Errorf("recovered %v", cause)
		}
	}()
	Map(make([]int, 64), func(int) int { panic("broken") })
}

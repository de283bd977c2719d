package markup

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tenon-refactor/tenon/provider"
)

func TestPiecesOfAnyTextAreInOrder(t *testing.T) {
	tokens := strings.Split(`<template>|</template>|<script setup>|</script>|<style>|</style>|<A |<p |</p>|>|/>|<!--|-->| |=|"|'|`+"`|${|\\|//|/*|\n|"+
		`{|}|{{|}}|(|)|[|]|,|a|é|v-for="| in |#|:|@a|v-slot:|v-pre|v-bind(|{#each | as |{#await | then |{#if |{:else}|{:then |{/if}|{/each}|{@const |{...|bind:a|let:a|use:`, "|")
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 40_000 {
		text := []string{"<template>", ""}[i%2]
		for range random.IntN(16) {
			text += tokens[random.IntN(len(tokens))]
		}
		end := 0
		for _, piece := range Of(provider.NewFile([]string{"a.vue", "a.svelte"}[i%2], []byte(text))).Pieces {
			if piece.Start == piece.End {
				continue
			} else if piece.Start < end || piece.End < piece.Start || piece.End > len(text) {
				t.Fatalf("%+v is out of place in %q", piece, text)
			}
			end = piece.End
		}
	}
}

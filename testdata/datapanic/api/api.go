// Package api declares a custom resource for the other fixtures.
package api

import (
	"regexp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

type Backup struct {
	metav1.TypeMeta
	metav1.ObjectMeta
	Spec   BackupSpec
	Status struct{ Phase string }
}

type BackupSpec struct {
	Size     string
	Format   string
	Cadence  Cadence
	Tier     Tier
	Min, Max int
	Filter   Filter
	Target   *string
	Extra    runtime.RawExtension
	// +kubebuilder:validation:Enum=zstd;gzip
	Codec string
}

// A Cadence is any string as far as the API server knows.
type Cadence string

const (
	Hourly Cadence = "Hourly"
	Daily  Cadence = "Daily"
)

// +kubebuilder:validation:Enum=Hot;Cold

// A Tier is checked by the API server.
type Tier string

const (
	Hot  Tier = "Hot"
	Cold Tier = "Cold"
)

type Filter struct{ Pattern string }

func (f Filter) Matcher() (*regexp.Regexp, error) {
	return regexp.Compile("^" + f.Pattern + "$")
}

func (f Filter) MustMatcher() *regexp.Regexp {
	re, err := f.Matcher()
	if err != nil {
		panic(err)
	}
	return re
}

func (b *Backup) DeepCopyObject() runtime.Object {
	out := *b
	b.ObjectMeta.DeepCopyInto(&out.ObjectMeta)
	return &out
}

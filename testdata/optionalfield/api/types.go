// Package api declares a custom resource, whose markers importers cannot see.
package api

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// +kubebuilder:validation:XValidation:rule="has(self.bucket) || has(self.volume)"
type BackupSpec struct {
	// +optional
	KeepDays *int32 `json:"keepDays,omitempty"`
	// +optional
	Encryption *Encryption `json:"encryption"`
	// +kubebuilder:default=3
	Retries *int32 `json:"retries,omitempty"`
	// +required
	Schedule *string `json:"schedule,omitempty"`
	Source   *string `json:"source"`
	Workers  *int32  `json:"workers,omitempty"`
	// +kubebuilder:validation:MinItems=1
	Paths    []string `json:"paths,omitempty"`
	Excludes []string `json:"excludes,omitempty"`
	Bucket   *string  `json:"bucket,omitempty"`
	Volume   *string  `json:"volume,omitempty"`
	Target   Target   `json:"target"`
}

type Encryption struct {
	Key string `json:"key"`
}

type Target struct {
	Type   string      `json:"type"`
	Sealed *Encryption `json:"sealed,omitempty"`
}

type BackupStatus struct {
	LastKey *string `json:"lastKey,omitempty"`
}

type Backup struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              BackupSpec   `json:"spec"`
	Status            BackupStatus `json:"status"`
}

func (b *Backup) DeepCopyObject() runtime.Object { return new(*b) }

// Default is called by the mutating webhook.
func (b *Backup) Default() {
	if b.Spec.Workers == nil {
		b.Spec.Workers = new(int32(1))
	}
}

func (b *Backup) IsEncrypted() bool { return b.Spec.Encryption != nil }

func (e *Encryption) Describe() string { return "key " + e.Key }

package fix

import (
	corev1 "k8s.io/api/core/v1"
)

type meterFixture struct{ *Meter }

func (f meterFixture) note() { f.noteOrDie(&corev1.Pod{}) }

func steps() []func(*corev1.Pod) { return []func(*corev1.Pod){takenByTest} }

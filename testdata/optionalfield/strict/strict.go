// Package strict uses fields that something out of sight may fill in.
package strict

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/testdata/optionalfield/api"
)

func namedByRule(ctx context.Context, c client.Client, key client.ObjectKey) string {
	var b api.Backup
	_ = c.Get(ctx, key, &b)
	return *b.Spec.Bucket // want "b.Spec.Bucket. may be nil"
}

func newBackup(days int32) *api.Backup { return &api.Backup{Spec: api.BackupSpec{KeepDays: &days}} }

func setElsewhere(ctx context.Context, c client.Client, key client.ObjectKey) int32 {
	var b api.Backup
	_ = c.Get(ctx, key, &b)
	return *b.Spec.KeepDays // want "KeepDays. may be nil.*out of sight"
}

func oneOfUnion(ctx context.Context, c client.Client, key client.ObjectKey) string {
	var b api.Backup
	_ = c.Get(ctx, key, &b)
	return b.Spec.Target.Sealed.Key // want "Sealed. may be nil.*out of sight"
}

func ownerOfCustomResource(ctx context.Context, c client.Client, key client.ObjectKey) string {
	var b api.Backup
	_ = c.Get(ctx, key, &b)
	return b.OwnerReferences[0].Name // want "OwnerReferences. may be empty.*out of sight"
}

func content(ctx context.Context, c client.Client, key client.ObjectKey) {
	var cm corev1.ConfigMap
	_ = c.Get(ctx, key, &cm)
	cm.Data["a"] = "1" // want "cm.Data. is nil.*out of sight"
}

func lastKey(b *api.Backup) string {
	return *b.Status.LastKey // want "LastKey. may be nil.*out of sight"
}

func statusInHelper(ctx context.Context, c client.Client, key client.ObjectKey) string {
	var b api.Backup
	_ = c.Get(ctx, key, &b)
	return lastKey(&b)
}

func readAgain(ctx context.Context, c client.Client, picked *corev1.Pod) {
	var pod corev1.Pod
	_ = c.Get(ctx, client.ObjectKeyFromObject(picked), &pod)
	mark(&pod)
}

func mark(pod *corev1.Pod) {
	pod.Labels["marked"] = "true" // want "pod.Labels. is nil.*out of sight"
}

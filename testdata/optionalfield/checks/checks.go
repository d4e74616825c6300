// Package checks has the ways in which a program makes sure of an optional part.
// Not even the strict setting reports them.
package checks

import (
	"context"
	"errors"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"k8s.io/klog/v2"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/testdata/optionalfield/api"
)

type reader struct {
	client.Client
	key client.ObjectKey
}

func (r reader) backup(ctx context.Context) *api.Backup {
	b := &api.Backup{}
	_ = r.Get(ctx, r.key, b)
	return b
}

func validate(spec *api.BackupSpec) error {
	if spec.KeepDays == nil {
		return errors.New("no keepDays")
	}
	return nil
}

func problems(b *api.Backup) (all []string) {
	if len(b.Spec.Excludes) < 1 {
		all = append(all, "no excludes")
	}
	return all
}

func (r reader) inHelpers(ctx context.Context) {
	b := r.backup(ctx)
	if validate(&b.Spec) != nil || !b.IsEncrypted() || len(problems(b)) > 0 {
		return
	}
	klog.Info(*b.Spec.KeepDays, b.Spec.Encryption.Describe(), b.Spec.Excludes[0])
}

func (r reader) verdictIgnored(ctx context.Context) {
	b := r.backup(ctx)
	_ = validate(&b.Spec)
	klog.Info(*b.Spec.KeepDays) // want "KeepDays. may be nil"
}

func (r reader) checkedBackup(ctx context.Context) (*api.Backup, error) {
	b := r.backup(ctx)
	if err := validate(&b.Spec); err != nil {
		return nil, err
	}
	return b, nil
}

func (r reader) inReader(ctx context.Context) {
	if b, err := r.checkedBackup(ctx); err == nil {
		klog.Info(*b.Spec.KeepDays)
	}
}

func (r reader) oneOfTwo(ctx context.Context) {
	spec := r.backup(ctx).Spec
	if spec.KeepDays == nil && spec.Encryption == nil {
		return
	}
	if spec.KeepDays == nil {
		klog.Info(spec.Encryption.Key)
	}
}

func (r reader) byValues(ctx context.Context) {
	b := r.backup(ctx)
	if ptr.Deref(b.Spec.KeepDays, 0) > 0 {
		klog.Info(*b.Spec.KeepDays)
	}
	if b.Annotations["example.com/state"] == "new" {
		b.Annotations["example.com/state"] = "seen"
	}
	if last := len(b.Spec.Excludes) - 1; last >= 0 {
		klog.Info(b.Spec.Excludes[last])
	}
	if !b.GetDeletionTimestamp().IsZero() {
		klog.Info(b.DeletionTimestamp.Time)
	}
	if b.Spec.Target.Type == "Sealed" {
		klog.Info(b.Spec.Target.Sealed.Key)
	}
}

func (r reader) byCondition(ctx context.Context) {
	var job batchv1.Job
	_ = r.Get(ctx, r.key, &job)
	for _, c := range job.Status.Conditions {
		if c.Type == batchv1.JobComplete {
			klog.Info(job.Status.CompletionTime.Time)
		}
	}
}

func (r reader) justSet(ctx context.Context) {
	b := r.backup(ctx)
	labels := b.GetLabels()
	if labels == nil {
		labels = map[string]string{}
	}
	labels["seen"] = "true"
	b.SetLabels(labels)
	b.Labels["twice"] = "true"
	_ = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		b.Spec.KeepDays = new(int32(7))
		return nil
	})
	klog.Info(*b.Spec.KeepDays)
}

func (r reader) givenToUnknownCode(ctx context.Context, fill func(*api.Backup)) {
	b := r.backup(ctx)
	fill(b)
	klog.Info(*b.Spec.KeepDays)
}

func (r reader) listedByLabel(ctx context.Context) {
	var pods corev1.PodList
	_ = r.List(ctx, &pods, client.HasLabels{"app"})
	for i := range pods.Items {
		pods.Items[i].Labels["seen"] = "true"
	}
}

func (r reader) listedByOwner(ctx context.Context) {
	var pods corev1.PodList
	_ = r.List(ctx, &pods, client.MatchingFields{"owner": r.key.Name})
	for _, pod := range pods.Items {
		klog.Info(pod.OwnerReferences[0].UID)
	}
}

func (r reader) pickedByName(ctx context.Context, name string) {
	var pod corev1.Pod
	_ = r.Get(ctx, r.key, &pod)
	for _, volume := range pod.Spec.Volumes {
		if volume.Name == name {
			klog.Info(volume.Secret.SecretName)
		}
	}
}

func count(names *[]string) int { return len(*names) }

func (r reader) addressOfField(ctx context.Context) int { return count(&r.backup(ctx).Spec.Excludes) }

func notFromCluster(pod *corev1.Pod) bool { return pod.Spec.Affinity.NodeAffinity != nil }

var (
	owned   = predicate.NewPredicateFuncs(func(obj client.Object) bool { return metav1.GetControllerOf(obj) != nil })
	toOwner = handler.EnqueueRequestsFromMapFunc(func(_ context.Context, obj client.Object) []reconcile.Request {
		return []reconcile.Request{{NamespacedName: client.ObjectKey{Name: metav1.GetControllerOf(obj).Name}}}
	})
)

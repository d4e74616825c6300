// Package uses has the ways in which an absent part reaches a use.
package uses

import (
	"context"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"example.com/testdata/optionalfield/api"
)

func byMarkers(ctx context.Context, c client.Client, key client.ObjectKey) {
	var b api.Backup
	if c.Get(ctx, key, &b) != nil {
		return
	}
	klog.Info(*b.Spec.KeepDays) // want "b.Spec.KeepDays. may be nil"

	klog.Info(b.Spec.Encryption.Key) // want "b.Spec.Encryption. may be nil"

	klog.Info(b.Spec.Excludes[0]) // want "b.Spec.Excludes. may be empty"
	klog.Info(*b.Spec.Retries, *b.Spec.Schedule, *b.Spec.Source, *b.Spec.Workers, b.Spec.Paths[0], *b.Spec.Bucket)
}

func byTable(pods corelisters.PodNamespaceLister) {
	all, _ := pods.List(labels.Everything())
	klog.Info(all[len(all)-1]) // want "all. may be empty"
	for _, pod := range all {
		klog.Info(*pod.Spec.TerminationGracePeriodSeconds, pod.Spec.SecurityContext.RunAsUser, pod.Spec.Containers[0].Name)
		for _, c := range pod.Spec.Containers {
			if c.SecurityContext != nil && *c.SecurityContext.Privileged { // want "Privileged. may be nil"
				klog.Info(c.Name)
			}
		}
	}
}

func checkThatOnlyLogs(ctx context.Context, c client.Client, key client.ObjectKey) {
	job := &batchv1.Job{}
	_ = c.Get(ctx, key, job)
	if job.Status.StartTime == nil {
		klog.Info("not started")
	}
	klog.Info(job.Status.StartTime.Unix()) // want "StartTime. may be nil"
}

func conditionThatPromisesNothing(ctx context.Context, c client.Client, key client.ObjectKey) {
	job := &batchv1.Job{}
	_ = c.Get(ctx, key, job)
	for _, condition := range job.Status.Conditions {
		if condition.Type == batchv1.JobFailed {
			klog.Info(job.Status.CompletionTime.Time) // want "CompletionTime. may be nil"
		}
	}
}

func load(ctx context.Context, c client.Client, key client.ObjectKey) (*corev1.Pod, error) {
	pod := &corev1.Pod{}
	if err := c.Get(ctx, key, pod); err != nil {
		return nil, err
	}
	return pod, nil
}

func restarts(status corev1.PodStatus) int32 {
	return status.ContainerStatuses[0].RestartCount // want "status.ContainerStatuses. may be empty"
}

func isPinned(a *corev1.Affinity) bool {
	return a.NodeAffinity != nil // want "a. may be nil"
}

func throughHelpers(ctx context.Context, c client.Client, key client.ObjectKey) {
	if pod, err := load(ctx, c, key); err == nil {
		klog.Info(restarts(pod.Status), isPinned(pod.Spec.Affinity))
	}
}

func inMutateFunc(ctx context.Context, c client.Client, name string, tags map[string]string) error {
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{}}}
	_, err := controllerutil.CreateOrUpdate(ctx, c, secret, func() error {
		for key, value := range tags {
			secret.Labels[key] = value // want "secret.Labels. is nil"
		}
		return nil
	})
	return err
}

var handler = cache.ResourceEventHandlerFuncs{
	UpdateFunc: func(old, obj any) {
		if metav1.GetControllerOf(old.(*corev1.Pod)) != nil {
			klog.Info(metav1.GetControllerOf(obj.(*corev1.Pod)).Name) // want "GetControllerOf.* may be nil"
		}
	},
}

var labeller = cache.ResourceEventHandlerFuncs{
	AddFunc: func(obj any) {
		node := obj.(*corev1.Node).DeepCopy()
		node.Labels["seen"] = "true"
		node.Annotations["seen"] = "true" // want "node.Annotations. is nil"
	},
}

func labelledCopy(pod *corev1.Pod) *corev1.Pod {
	pod = pod.DeepCopy()
	pod.Labels["seen"] = "true" // want "pod.Labels. is nil"
	return pod
}

func copiesInAHelper(pods corelisters.PodNamespaceLister, name string) {
	if pod, err := pods.Get(name); err == nil {
		klog.Info(labelledCopy(pod))
	}
}

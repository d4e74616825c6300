// Package requests has map funcs that return no request if their write fails.
package requests

import (
	"context"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
)

type reconciler struct {
	client.Client
}

func (r *reconciler) setUp(mgr ctrl.Manager) *builder.Builder {
	return ctrl.NewControllerManagedBy(mgr).For(&batchv1.Job{}).
		Watches(&corev1.Pod{}, handler.EnqueueRequestsFromMapFunc(r.writesOwnKind)).
		Watches(&corev1.Secret{}, handler.EnqueueRequestsFromMapFunc(r.writesOtherKind))
}

func (r *reconciler) writesOwnKind(ctx context.Context, pod client.Object) []ctrl.Request {
	job, key := &batchv1.Job{}, client.ObjectKeyFromObject(pod)
	err := r.Get(ctx, key, job)
	if err != nil {
		return nil
	}
	if job.Status.StartTime == nil {
		if err = r.start(context.TODO(), job); err != nil { // want `writesOwnKind. polls`
			klog.ErrorS(err, "Starting the job")
			return nil
		}
		klog.InfoS("Started the job")
	}
	return []ctrl.Request{{NamespacedName: key}}
}

// start polls without a limit, so its error is no timeout.
func (r *reconciler) start(ctx context.Context, job *batchv1.Job) error {
	return wait.PollUntilContextCancel(ctx, time.Second, true, func(ctx context.Context) (bool, error) {
		err := r.Patch(ctx, job, client.Merge)
		if apierrors.IsTooManyRequests(err) {
			return false, nil
		}
		return true, err
	})
}

// No event would tell the controller that the secret is gone.
func (r *reconciler) writesOtherKind(ctx context.Context, secret client.Object) []ctrl.Request {
	if err := r.Delete(ctx, secret); err != nil { // want `writesOtherKind. writes`
		return nil
	}
	return []ctrl.Request{{NamespacedName: client.ObjectKeyFromObject(secret)}}
}

func (r *reconciler) setUpWithPredicate(mgr ctrl.Manager) *builder.Builder {
	return ctrl.NewControllerManagedBy(mgr).For(&batchv1.Job{}, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Watches(&corev1.Pod{}, handler.EnqueueRequestsFromMapFunc(r.writeIsFiltered))
}

func (r *reconciler) writeIsFiltered(ctx context.Context, pod client.Object) []ctrl.Request {
	job := &batchv1.Job{}
	if err := r.Status().Update(ctx, job); err != nil { // want `writeIsFiltered. writes`
		return nil
	}
	return []ctrl.Request{{NamespacedName: client.ObjectKeyFromObject(pod)}}
}

func (r *reconciler) setUpWithTestOfObject(mgr ctrl.Manager) *builder.Builder {
	isOurs := predicate.NewPredicateFuncs(func(job client.Object) bool { return job.GetLabels()["owner"] == "us" })
	return ctrl.NewControllerManagedBy(mgr).For(&batchv1.Job{}, builder.WithPredicates(isOurs)).
		Watches(&corev1.Pod{}, handler.EnqueueRequestsFromMapFunc(r.writeIsLetThrough))
}

func (r *reconciler) writeIsLetThrough(ctx context.Context, pod client.Object) []ctrl.Request {
	job := &batchv1.Job{}
	if err := r.Update(ctx, job); err != nil { // want `writeIsLetThrough. writes`
		return nil
	}
	return []ctrl.Request{{NamespacedName: client.ObjectKeyFromObject(pod)}}
}

func (r *reconciler) setUpWithCollectedOptions(mgr ctrl.Manager) *builder.Builder {
	var options []builder.ForOption
	options = append(options, builder.WithPredicates(predicate.GenerationChangedPredicate{}))
	return ctrl.NewControllerManagedBy(mgr).For(&batchv1.Job{}, options...).
		Watches(&corev1.Pod{}, handler.EnqueueRequestsFromMapFunc(r.writeMayBeFiltered))
}

func (r *reconciler) writeMayBeFiltered(ctx context.Context, pod client.Object) []ctrl.Request {
	job := &batchv1.Job{}
	if err := r.Update(ctx, job); err != nil { // want `writeMayBeFiltered. writes`
		return nil
	}
	return []ctrl.Request{{NamespacedName: client.ObjectKeyFromObject(pod)}}
}

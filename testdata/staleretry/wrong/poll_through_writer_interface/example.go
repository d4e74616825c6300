// Package example writes through a small interface whose only implementation is
// a plain Update. The poll goes on after a conflict and hands it the same Job.
package example

import (
	"context"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
)

type JobWriter interface {
	Update(ctx context.Context, job *batchv1.Job) error
}

type apiWriter struct{ cs kubernetes.Interface }

func NewJobWriter(cs kubernetes.Interface) JobWriter { return apiWriter{cs} }

func (w apiWriter) Update(ctx context.Context, job *batchv1.Job) error {
	_, err := w.cs.BatchV1().Jobs(job.Namespace).Update(ctx, job, metav1.UpdateOptions{})
	return err
}

func Resume(ctx context.Context, w JobWriter, waiting []*batchv1.Job) error {
	for _, job := range waiting {
		job.Spec.Suspend = nil
		err := wait.PollUntilContextTimeout(ctx, time.Second, 10*time.Second, true, func(ctx context.Context) (bool, error) {
			err := w.Update(ctx, job) // want `.job. is sent again through .apiWriter\.Update. after a conflict`
			if err != nil && apierrors.IsConflict(err) {
				return false, nil
			}
			return true, err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

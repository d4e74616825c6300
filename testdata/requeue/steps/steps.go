// Package steps has parts of a Reconcile that lies in another package.
package steps

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func Register(register func() error) (ctrl.Result, error) {
	if err := register(); err != nil {
		return ctrl.Result{RequeueAfter: time.Minute}, err
	}
	return ctrl.Result{}, nil
}

func Later() ctrl.Result { return ctrl.Result{RequeueAfter: time.Minute} }

func Pod(ctx context.Context, c client.Client, key types.NamespacedName) (*corev1.Pod, error) {
	pod := new(corev1.Pod)
	if err := c.Get(ctx, key, pod); err != nil {
		return nil, fmt.Errorf("reading %s: %w", key, err)
	}
	return pod, nil
}

func Drain() { time.Sleep(time.Minute) }

func Await(done func() bool) {
	for !done() {
		time.Sleep(time.Second)
	}
}

func After(delay time.Duration) ctrl.Result { return ctrl.Result{RequeueAfter: delay} }

func AfterSeconds(n time.Duration) ctrl.Result { return ctrl.Result{RequeueAfter: n * time.Second} }

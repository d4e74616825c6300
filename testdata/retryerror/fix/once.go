package fix

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedapps "k8s.io/client-go/kubernetes/typed/apps/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/record"
	"k8s.io/client-go/util/retry"
)

func sumWouldCountTwice(ctx context.Context, api typedapps.DeploymentInterface, name string, freed *int32) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		dep, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		n := *dep.Spec.Replicas
		*freed += n
		dep.Spec.Replicas = new(int32)
		if _, err := api.Update(ctx, dep, metav1.UpdateOptions{}); err != nil {
			return fmt.Errorf("scaling down: %v", err) // want "keeps only the text"
		}
		return nil
	})
}

func eventTellsOfCount(ctx context.Context, api typedcore.NodeInterface, recorder record.EventRecorder, pool *corev1.Node, name string) error {
	cordoned := 0
	err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
		cordoned++
		if err := cordon(ctx, api, name); err != nil {
			return fmt.Errorf("cordoning: %v", err) // want "keeps only the text"
		}
		return nil
	})
	recorder.Eventf(pool, "Normal", "Cordoned", "%d nodes", cordoned)
	return err
}

func timerFiresOnce(ctx context.Context, api typedcore.NodeInterface, name string) error {
	settled := time.After(time.Second)
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		<-settled
		if err := cordon(ctx, api, name); err != nil {
			return fmt.Errorf("cordoning: %v", err) // want "keeps only the text"
		}
		return nil
	})
}

var errInUse = errors.New("in use")

func sentinelIsCompared(ctx context.Context, api typedcore.NodeInterface, name string) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		node, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		node.Spec.Unschedulable = true
		if _, err := api.Update(ctx, node, metav1.UpdateOptions{}); err != nil {
			return errInUse // want "never retried"
		}
		return nil
	})
}

func isInUse(ctx context.Context, api typedcore.NodeInterface, name string) bool {
	return sentinelIsCompared(ctx, api, name) == errInUse
}

func resultIsChosen(ctx context.Context, api typedcore.NodeInterface, name string) error {
	var denied error
	defer func() { fmt.Println(denied) }()
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		node, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		node.Spec.Unschedulable = true
		if _, err := api.Update(ctx, node, metav1.UpdateOptions{}); err != nil {
			if apierrors.IsForbidden(err) {
				denied = errors.New("denied")
			}
			return denied // want "never retried"
		}
		return nil
	})
}

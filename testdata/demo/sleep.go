package main

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
)

func (c *Controller) sleep(ctx context.Context, namespace, name string) error {
	if err := c.scaleToZero(ctx, namespace, name); err != nil {
		return err
	}
	if err := c.record(ctx, namespace, name); err != nil {
		return err
	}
	if err := c.markService(ctx, namespace, name); err != nil {
		return err
	}
	return c.markAsleep(ctx, namespace, name)
}

// scaleToZero stops the Deployment's pods.
func (c *Controller) scaleToZero(ctx context.Context, namespace, name string) error {
	deployments := c.client.AppsV1().Deployments(namespace)
	deployment, err := deployments.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	deployment.Spec.Replicas = new(int32)
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := deployments.Update(ctx, deployment, metav1.UpdateOptions{})
		return err
	})
}

// record notes in the namespace's ConfigMap which Deployment last fell asleep.
func (c *Controller) record(ctx context.Context, namespace, name string) error {
	configMaps := c.client.CoreV1().ConfigMaps(namespace)
	for {
		record, err := configMaps.Get(ctx, recordName, metav1.GetOptions{})
		if err != nil {
			return err
		}
		metav1.SetMetaDataAnnotation(&record.ObjectMeta, "sleep.example.com/last", name)
		_, err = configMaps.Update(ctx, record, metav1.UpdateOptions{})
		if !apierrors.IsConflict(err) {
			return err
		}
		time.Sleep(100 * time.Millisecond)
	}
}

// markAsleep labels the Deployment, so that the next sync leaves it alone.
func (c *Controller) markAsleep(ctx context.Context, namespace, name string) error {
	deployments := c.client.AppsV1().Deployments(namespace)
	deployment, err := deployments.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	metav1.SetMetaDataLabel(&deployment.ObjectMeta, stateLabel, "asleep")
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		latest, err := deployments.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		deployment.ResourceVersion = latest.ResourceVersion
		_, err = deployments.Update(ctx, deployment, metav1.UpdateOptions{})
		return err
	})
}

// markService tells the gateway that the Deployment's Service has nobody behind it.
func (c *Controller) markService(ctx context.Context, namespace, name string) error {
	services := c.client.CoreV1().Services(namespace)
	service, err := services.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	service.Annotations[idleAnnotation] = "true"
	_, err = services.Update(ctx, service, metav1.UpdateOptions{})
	return err
}

package main

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
)

func (c *Controller) wake(ctx context.Context, deployment *appsv1.Deployment) error {
	replicas, err := affordableReplicas(deployment)
	if err != nil {
		return err
	}
	if err := c.markAwake(ctx, deployment.Namespace, deployment.Name); err != nil {
		return err
	}
	return c.scaleUp(ctx, deployment.Namespace, deployment.Name, replicas)
}

// affordableReplicas returns how many pods fit the Deployment's CPU budget.
func affordableReplicas(deployment *appsv1.Deployment) (int32, error) {
	var perPod int64
	for _, container := range deployment.Spec.Template.Spec.Containers {
		perPod += container.Resources.Requests.Cpu().MilliValue()
	}
	if perPod == 0 {
		return 0, fmt.Errorf("%s requests no CPU", deployment.Name)
	}
	budget := resource.MustParse(deployment.Annotations[budgetAnnotation])
	return int32(budget.MilliValue() / perPod), nil
}

// markAwake takes the label off. A conflict is left to the next sync.
func (c *Controller) markAwake(ctx context.Context, namespace, name string) error {
	deployment, err := c.deployments.Deployments(namespace).Get(name)
	if err != nil {
		return err
	}
	delete(deployment.Labels, stateLabel)
	_, err = c.client.AppsV1().Deployments(namespace).Update(ctx, deployment, metav1.UpdateOptions{})
	return err
}

// scaleUp starts the Deployment's pods.
func (c *Controller) scaleUp(ctx context.Context, namespace, name string, replicas int32) error {
	deployments := c.client.AppsV1().Deployments(namespace)
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		scale, err := deployments.GetScale(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		scale.Spec.Replicas = replicas
		if _, err := deployments.UpdateScale(ctx, name, scale, metav1.UpdateOptions{}); err != nil {
			return fmt.Errorf("scaling %s to %d: %v", name, replicas, err)
		}
		return nil
	})
}

(* The hypotheses of the theorems on F_m can be met: by an improper prior whose F_1 is (1/2, 1]. *)
From Coq Require Import Lra Lia.
From Verify Require Import Coin SeriesPrior ProperPosteriors WholeLine.
Import ListNotations.
Open Scope R_scope.

Lemma in_F1 x : 1 / 2 < x <= 1 -> F steep_prior (INR 1) (scalar x).
Proof. apply steep_F1_has_an_edge. Qed.

Lemma in_F2 x : 1 / 2 < x <= 1 -> F steep_prior (INR 2) (scalar x).
Proof. intros. now apply (F_increasing _ steep_prior_is_prior), in_F1. Qed.

Lemma one_or_more n : (1 <= S n)%nat.
Proof. lia. Qed.

Lemma scalars_differ x y : x <> y -> scalar x <> scalar y.
Proof. now intros different same%scalar_injective. Qed.

Definition two_data : list (point bernoulli) := [scalar 1; scalar (1 / 2)].

Lemma two_data_in_core : each two_data (core bernoulli).
Proof. intros x [<- | [<- | []]]; apply bernoulli_core; lra. Qed.

Lemma two_data_normalise : F steep_prior (INR 2) (average two_data).
Proof.
  rewrite (vector_ext (average two_data) (scalar (3 / 4))); [apply in_F2; lra|].
  intros k. unfold average, scale, vector_total, scalar. simpl. unfold scalar. field.
Qed.

Example fm_convex_instance :=
  fm_convex rare_coins steep_prior 1 (scalar (3 / 5)) (scalar 1) (1 / 3) steep_prior_is_prior (one_or_more 0)
    (bernoulli_core (3 / 5) ltac:(lra)) (bernoulli_core 1 ltac:(lra)) ltac:(lra)
    (in_F1 (3 / 5) ltac:(lra)) (in_F1 1 ltac:(lra)).

Example fm_increasing_instance :=
  fm_increasing rare_coins steep_prior 1 (scalar (3 / 5)) steep_prior_is_prior (one_or_more 0)
    (bernoulli_core (3 / 5) ltac:(lra)) (in_F1 (3 / 5) ltac:(lra)).

(* It puts 1/5, which is not in F_1, in F_3. *)
Example fm_extension_instance :=
  fm_extension rare_coins 2 steep_prior 1 (scalar 0) (scalar (3 / 5))
    (one_or_more 1) steep_prior_is_prior (one_or_more 0)
    (bernoulli_core 0 ltac:(lra)) (bernoulli_core (3 / 5) ltac:(lra)) (in_F1 (3 / 5) ltac:(lra)).

Example prediction_prefix_closed_instance :=
  prediction_prefix_closed rare_coins 2 steep_prior 1 (scalar (3 / 5)) two_data
    (one_or_more 1) steep_prior_is_prior (one_or_more 0) (bernoulli_core (3 / 5) ltac:(lra))
    eq_refl ltac:(discriminate) two_data_in_core (in_F1 (3 / 5) ltac:(lra)).

(* A second prior, with the weights exp D(0‖y), whose F_1 holds 1/4. *)
Definition gentle_prior : prior rare_coins := fun y => exp (D bernoulli (scalar 0) y).

Lemma gentle_prior_is_prior : is_prior gentle_prior.
Proof.
  repeat split; [intros; apply exp_nonneg|]. intros vanishes. exact (exp_nonzero _ (vanishes O Rlt_0_1)).
Qed.

Lemma gentle_F1 : F gentle_prior (INR 1) (scalar (1 / 4)).
Proof.
  split; [apply bernoulli_core; lra|].
  apply (geometric_bounded_iff _ (conjugate bernoulli (scalar 0) - conjugate bernoulli (scalar (1 / 4)))
           (- (1 / 4))); [reflexivity | | lra].
  intros k. unfold partial, gentle_prior. simpl. f_equal.
  rewrite Rmult_1_l, <- exp_plus, Rabs_pos_eq by apply exp_nonneg. f_equal.
  unfold D, log_likelihood. rewrite bernoulli_canonical, logit_logistic by apply logistic_range.
  simpl. rewrite !dot_scalar. ring.
Qed.

Example common_initial_sequence_instance :=
  common_initial_sequence rare_coins steep_prior 2 (scalar (3 / 5)) gentle_prior 1 (scalar (1 / 4))
    steep_prior_is_prior (one_or_more 1) (bernoulli_core (3 / 5) ltac:(lra))
    gentle_prior_is_prior (one_or_more 0) (bernoulli_core (1 / 4) ltac:(lra))
    (in_F2 (3 / 5) ltac:(lra)) gentle_F1.

Example fm_convex_bound_instance :=
  fm_convex_bound rare_coins steep_prior 2 (scalar (3 / 5)) (scalar 1) (1 / 3)
    steep_prior_is_prior (one_or_more 1) (bernoulli_core (3 / 5) ltac:(lra)) (bernoulli_core 1 ltac:(lra))
    ltac:(lra) (in_F2 (3 / 5) ltac:(lra)) (in_F2 1 ltac:(lra)) (scalars_differ (3 / 5) 1 ltac:(lra)).

Example prior_integral_decreasing_instance :=
  prior_integral_decreasing rare_coins steep_prior 2 (scalar (3 / 5)) steep_prior_is_prior (one_or_more 1)
    (bernoulli_core (3 / 5) ltac:(lra)) (in_F2 (3 / 5) ltac:(lra)).

Example fm_extension_bound_instance :=
  fm_extension_bound rare_coins 1 steep_prior 2 (scalar 0) (scalar (3 / 5))
    (one_or_more 0) steep_prior_is_prior (one_or_more 1)
    (bernoulli_core 0 ltac:(lra)) (bernoulli_core (3 / 5) ltac:(lra)) (in_F2 (3 / 5) ltac:(lra)).

Example posterior_sufficiency_instance :=
  posterior_sufficiency rare_coins 2 steep_prior two_data (scalar (1 / 4))
    (one_or_more 1) steep_prior_is_prior eq_refl ltac:(discriminate) two_data_in_core
    (bernoulli_mean_range (1 / 4) ltac:(lra)) two_data_normalise.

(* The Bernoulli core is bounded, so this theorem needs another family. *)
Example fm_full_space_instance :=
  fm_full_space on_zigzag unit_prior 2 (scalar 1) (scalar (- 5)) unit_prior_is_prior (one_or_more 1)
    (zigzag_core _) (zigzag_core _) zigzag_core (conj (zigzag_core _) I).

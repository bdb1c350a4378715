(* The hypotheses of the theorems about one family can be met: the Bernoulli family, with the data 0 and 1. *)
From Coq Require Import Lra.
From Verify Require Import Coin Bregman CoreInterior Likelihood.
Import ListNotations.
Open Scope R_scope.

Definition tails : point bernoulli := scalar 0.
Definition heads : point bernoulli := scalar 1.

Lemma tails_in_core : core bernoulli tails.
Proof. apply bernoulli_core. lra. Qed.

Lemma heads_in_core : core bernoulli heads.
Proof. apply bernoulli_core. lra. Qed.

Lemma tosses_in_core : each [tails; heads] (core bernoulli).
Proof. intros x [<- | [<- | []]]; [apply tails_in_core | apply heads_in_core]. Qed.

Lemma average_is_mean : mean_range bernoulli (average [tails; heads]).
Proof.
  rewrite (vector_ext (average _) (scalar (1 / 2))); [apply bernoulli_mean_range; lra|].
  intros k. unfold average, scale, vector_total, tails, heads, scalar. simpl. field.
Qed.

Lemma between_is_mean s : 0 < s < 1 -> mean_range bernoulli (between tails heads s).
Proof.
  intros share. rewrite (vector_ext (between _ _ _) (scalar s)); [now apply bernoulli_mean_range|].
  intros k. unfold between, add, scale, tails, heads, scalar. ring.
Qed.

Lemma third : 0 < 1 / 3 < 1.
Proof. lra. Qed.

Lemma half : 0 < 1 / 2 < 1.
Proof. lra. Qed.

Example divergence_is_kl_instance :=
  divergence_is_kl bernoulli quarter three_quarters (is_mean _ quarter) (is_mean _ three_quarters).

Example divergence_is_bregman_instance :=
  divergence_is_bregman bernoulli quarter three_quarters
    (mean_range_core _ _ (is_mean _ quarter)) (is_mean _ three_quarters).

Example bregman_identity_instance :=
  bregman_identity bernoulli 2 [tails; heads] quarter
    (le_S _ _ (le_n 1)) eq_refl ltac:(discriminate) tosses_in_core (is_mean _ quarter) average_is_mean.

Example posterior_factorization_instance :=
  posterior_factorization bernoulli 2 [tails; heads] quarter
    (le_S _ _ (le_n 1)) eq_refl ltac:(discriminate) tosses_in_core (is_mean _ quarter) average_is_mean.

Example weighted_bregman_identity_instance :=
  weighted_bregman_identity bernoulli tails heads quarter (1 / 3)
    tails_in_core heads_in_core (is_mean _ quarter) third (between_is_mean _ third).

Example extension_divergence_bound_instance :=
  extension_divergence_bound bernoulli tails heads quarter (1 / 3)
    tails_in_core heads_in_core (is_mean _ quarter) third (between_is_mean _ third).

Example jensen_gap_bound_instance :=
  jensen_gap_bound bernoulli tails heads quarter (1 / 3) (1 / 2) tails_in_core heads_in_core
    (is_mean _ quarter) third half (between_is_mean _ third) (between_is_mean _ half).

Example mle_is_mean_instance :=
  mle_is_mean bernoulli quarter (scalar 1) (is_mean _ quarter) (bernoulli_parameter _).

Example posterior_one_step_instance :=
  posterior_one_step bernoulli heads quarter three_quarters
    heads_in_core (is_mean _ quarter) (is_mean _ three_quarters).

Example mean_range_in_core_instance :=
  mean_range_in_core bernoulli (scalar 1) (bernoulli_parameter _) (fun _ => I).

(* The predictions and the posteriors of a Bayes mixture, for any prior that the past makes proper. *)
From Coq Require Import Lra.
From Verify Require Export Evidence.
Import ListNotations.
Open Scope R_scope.

Section Lemmas.
  Context {M : prior_space} (nu : prior M) (prior : is_prior nu).
  Local Notation f := (members M).
  Implicit Types (xs ys past future : list (point f)) (z : mean f).

  Lemma Q_chain past xs ys : has_evidence nu (past ++ xs) ->
    Q nu (xs ++ ys) past = Q nu ys (past ++ xs) * Q nu xs past.
  Proof.
    intros positive%evidence_positive. unfold Q, Rdiv. rewrite app_assoc.
    generalize (/ evidence nu past). intros c. field. lra.
  Qed.

  Lemma product_of_predictions xs : each xs (core f) ->
    forall past, has_evidence nu past -> product (predictions nu xs past) = Q nu xs past.
  Proof.
    induction xs as [|x xs IH]; simpl.
    - intros _ past positive%evidence_positive. unfold Q. rewrite app_nil_r. field. lra.
    - intros [first rest]%each_cons past proper.
      assert (has_evidence nu (past ++ [x])) by auto with evidence.
      rewrite IH, Rmult_comm by assumption. symmetry. now apply (Q_chain past [x]).
  Qed.

  Lemma average_predicts past future : has_evidence nu past -> each future (core f) ->
    let weighted := reweighted nu (fun z => - INR (length past) * D f (average past) z) in
    has_evidence weighted [] /\ has_evidence weighted future /\ Q weighted future [] = Q nu future past.
  Proof.
    intros. apply reweighted_predicts with (best past); auto using weight_by_likelihood with evidence.
  Qed.

  (* L(z) = exp(−k·D(ȳ‖z)) has a positive integral against the posterior after xs. *)
  Lemma posterior_weight xs ys : has_evidence nu xs -> each ys (core f) ->
    let L z := exp (- INR (length ys) * D f (average ys) z) in
    is_integrable (posterior nu xs) L /\ integrate (posterior nu xs) L <> 0
    /\ integrate (posterior nu xs) L = Q nu ys xs / best ys.
  Proof.
    intros proper inside L. destruct (integrates_posterior nu xs ys (/ best ys) L) as [finite ->].
    - auto with evidence.
    - intros z. unfold L. rewrite weight_by_likelihood. apply Rmult_comm.
    - rewrite Rmult_comm. fold (Q nu ys xs / best ys). auto 8 with evidence.
  Qed.

  Lemma posterior_updated xs ys z : has_evidence nu xs -> each ys (core f) ->
    let L z := exp (- INR (length ys) * D f (average ys) z) in
    posterior nu xs z * L z / integrate (posterior nu xs) L = posterior nu (xs ++ ys) z.
  Proof.
    intros proper inside. destruct (posterior_weight xs ys proper inside) as (_ & _ & value).
    simpl in *. rewrite value, weight_by_likelihood. unfold posterior, Q. rewrite likelihood_app.
    field. auto 8 with evidence.
  Qed.

  Lemma posterior_comm xs ys z : posterior nu (xs ++ ys) z = posterior nu (ys ++ xs) z.
  Proof. unfold posterior. now rewrite evidence_comm, !likelihood_app, (Rmult_comm (likelihood xs z)). Qed.
End Lemmas.

(** Predictions *)

Theorem mixture_exchangeable (M : prior_space) (i j k l : nat) (nu : prior M)
    (before after xs ys : list (point (members M))) :
  let f := members M in
  (1 <= j)%nat -> (1 <= k)%nat -> is_prior nu ->
  length before = i -> each before (core f) -> length after = l -> each after (core f) ->
  length xs = j -> xs <> [] -> each xs (core f) -> length ys = k -> ys <> [] -> each ys (core f) ->
  has_finite_mass nu ->
  let data := ((before ++ xs) ++ ys) ++ after in
  let exchanged := ((before ++ ys) ++ xs) ++ after in
  has_evidence nu [] /\ has_evidence nu exchanged /\ has_evidence nu data
  /\ product (predictions nu exchanged []) = Q nu data [].
Proof.
  intros f _ _ prior _ ? _ ? _ _ ? _ _ ? proper%finite_has_evidence data exchanged; trivial.
  assert (each data (core f) /\ each exchanged (core f)) as []
    by (unfold data, exchanged; auto 8 with evidence).
  split; trivial. do 2 (split; [now apply (has_evidence_app nu [])|]).
  rewrite product_of_predictions by assumption. unfold Q. f_equal.
  apply evidence_ext. intros z. unfold data, exchanged. rewrite !likelihood_app. ring.
Qed.

Theorem predictor_sufficiency (M : prior_space) (m k : nat) (nu : prior M)
    (past future : list (point (members M))) :
  let f := members M in
  (1 <= m)%nat -> (1 <= k)%nat -> is_prior nu ->
  length past = m -> past <> [] -> each past (core f) ->
  length future = k -> future <> [] -> each future (core f) ->
  F nu (INR m) (average past) ->
  let by_bayes := reweighted nu (fun z : mean f => total (over past (log_likelihood f (canonical f z)))) in
  let by_average := reweighted nu (fun z : mean f => - INR m * D f (average past) z) in
  has_evidence nu past /\ has_evidence nu (past ++ future)
  /\ everywhere nu (mean_range f) /\ everywhere nu (fun z => is_parameter f (canonical f z))
  /\ has_evidence by_bayes [] /\ has_evidence by_bayes future /\ core f (average past)
  /\ has_evidence by_average [] /\ has_evidence by_average future
  /\ Q nu future past = Q by_bayes future [] /\ Q by_bayes future [] = Q by_average future [].
Proof.
  intros f _ _ prior <- ? ? _ _ inside proper%proper_has_evidence; trivial. cbv zeta. subst f.
  destruct (average_predicts nu prior past future proper inside) as (? & ? & ->).
  edestruct (reweighted_predicts nu past future 1) as (? & ? & ->); trivial using Rlt_0_1.
  { intros z. rewrite likelihood_exp. unfold Rdiv. now rewrite Rinv_1, Rmult_1_r. }
  splits; auto with evidence.
Qed.

Theorem predictor_consistency (M : prior_space) (l step k : nat) (nu : prior M)
    (past middle future : list (point (members M))) :
  let f := members M in
  (1 <= step)%nat -> (1 <= k)%nat -> is_prior nu -> length past = l -> each past (core f) ->
  length middle = step -> middle <> [] -> each middle (core f) ->
  length future = k -> future <> [] -> each future (core f) ->
  (everywhere nu (mean_range f) ->
   is_integrable nu (fun z => exp (- total (over past (fun x => D f x z))))) ->
  let seen := past ++ middle in
  let after_seen := reweighted nu (fun z : mean f => - (INR l + INR step) * D f (average seen) z) in
  has_evidence nu past /\ has_evidence nu (past ++ middle ++ future) /\ seen <> []
  /\ core f (average seen) /\ everywhere nu (mean_range f)
  /\ has_evidence after_seen [] /\ has_evidence after_seen future /\ has_evidence nu seen
  /\ Q nu (middle ++ future) past = Q after_seen future [] * Q nu middle past.
Proof.
  intros f _ _ prior <- ? <- ? ? _ _ inside finite. cbv zeta. subst f.
  specialize (finite (everywhere_mean nu)).
  assert (has_evidence nu past)
    by now apply has_evidence_by_multiple with (3 := finite) (4 := likelihood_by_divergences past).
  assert (proper : has_evidence nu (past ++ middle)) by auto with evidence.
  assert (past ++ middle <> []) by now intros [_ ?]%app_eq_nil.
  rewrite <- length_append, Q_chain by assumption.
  destruct (average_predicts nu prior _ future proper inside) as (? & ? & ->).
  splits; auto with evidence.
Qed.

Theorem predictive_mixture (M : prior_space) (m : nat) (nu : prior M)
    (past : list (point (members M))) (x : point (members M)) :
  let f := members M in
  (1 <= m)%nat -> is_prior nu -> length past = m -> past <> [] -> each past (core f) -> core f x ->
  F nu (INR m) (average past) ->
  let eta := posterior nu past in
  let p (z : mean f) := exp (dot (canonical f z) x - log_partition f (canonical f z)) in
  let finite := has_finite_mass nu in
  has_evidence nu past /\ has_evidence nu (past ++ [x]) /\ everywhere eta (mean_range f)
  /\ everywhere eta (fun z => is_parameter f (canonical f z)) /\ is_integrable eta p
  /\ (finite -> has_evidence nu []) /\ (finite -> has_evidence nu (past ++ [x]))
  /\ (finite -> has_evidence nu past) /\ (finite -> Q nu past [] <> 0)
  /\ Q nu [x] past = integrate eta p /\ (finite -> Q nu (past ++ [x]) [] / Q nu past [] = integrate eta p).
Proof.
  intros f _ prior <- _ ? ? proper%proper_has_evidence eta p finite; trivial. subst f.
  assert (has_evidence nu (past ++ [x])) by auto with evidence.
  assert (finite -> has_evidence nu []) by now apply finite_has_evidence.
  assert (finite -> Q nu past [] <> 0) by auto 6 with evidence.
  assert (integrates eta p (1 * Q nu [x] past)) as [? ->].
  { apply integrates_posterior; trivial. intros z. unfold p, likelihood, log_likelihood. simpl. ring. }
  splits; auto with evidence; [ring|]. intros. rewrite (Q_chain nu []) by assumption. simpl. field. auto.
Qed.

(** Posteriors *)

Theorem posterior_update (M : prior_space) (m : nat) (nu : prior M)
    (past : list (point (members M))) (x : point (members M)) (z : mean (members M)) :
  let f := members M in
  (1 <= m)%nat -> is_prior nu -> length past = m -> past <> [] -> each past (core f) -> core f x ->
  F nu (INR m) (average past) ->
  let weighted := reweighted (posterior nu past) (fun y => - D f x y) in
  has_evidence nu past /\ everywhere (posterior nu past) (mean_range f)
  /\ has_finite_mass weighted /\ mass weighted <> 0 /\ has_evidence nu (past ++ [x])
  /\ weighted z / mass weighted = posterior nu (past ++ [x]) z.
Proof.
  intros f _ prior <- _ ? ? proper%proper_has_evidence weighted; trivial. subst f.
  assert (inside : each [x] (core _)) by auto with evidence.
  destruct (posterior_weight nu prior past [x] proper inside) as (finite%integrates_intro & ? & _).
  rewrite <- posterior_updated by assumption.
  assert (same : forall y : mean _,
    posterior nu past y * exp (- INR (length [x]) * D _ (average [x]) y) = weighted y).
  { intros y. rewrite average_single. unfold weighted, reweighted. simpl. do 2 f_equal. ring. }
  apply (integrates_transfer _ weighted _ (fun _ => 1)) with (3 := eq_refl) in finite as [? value];
    [|intros y; now rewrite Rmult_1_r].
  unfold mass. rewrite value, <- same. splits; auto with evidence.
Qed.

Theorem posteriors_commute (M : prior_space) (m k : nat) (nu : prior M)
    (xs ys : list (point (members M))) (z : mean (members M)) :
  let f := members M in
  (1 <= m)%nat -> (1 <= k)%nat -> is_prior nu ->
  length xs = m -> xs <> [] -> each xs (core f) -> length ys = k -> ys <> [] -> each ys (core f) ->
  F nu (INR m) (average xs) -> F nu (INR k) (average ys) ->
  let eta_x := posterior nu xs in let L_x (y : mean f) := exp (- INR m * D f (average xs) y) in
  let eta_y := posterior nu ys in let L_y (y : mean f) := exp (- INR k * D f (average ys) y) in
  has_evidence nu xs /\ core f (average ys) /\ mean_range f z
  /\ everywhere eta_x (mean_range f) /\ is_integrable eta_x L_y /\ integrate eta_x L_y <> 0
  /\ has_evidence nu ys /\ core f (average xs)
  /\ everywhere eta_y (mean_range f) /\ is_integrable eta_y L_x /\ integrate eta_y L_x <> 0
  /\ eta_x z * L_y z / integrate eta_x L_y = eta_y z * L_x z / integrate eta_y L_x.
Proof.
  intros f _ _ prior <- ? ? <- ? ? ?%proper_has_evidence ?%proper_has_evidence; trivial. cbv zeta. subst f.
  destruct (posterior_weight nu prior xs ys) as (? & ? & _); trivial.
  destruct (posterior_weight nu prior ys xs) as (? & ? & _); trivial.
  rewrite !posterior_updated, posterior_comm by assumption. splits; auto with evidence.
Qed.

Theorem posterior_ratio (M : prior_space) (m k : nat) (nu : prior M)
    (xs ys : list (point (members M))) (z : mean (members M)) :
  let f := members M in
  (1 <= m)%nat -> (1 <= k)%nat -> is_prior nu ->
  length xs = m -> xs <> [] -> each xs (core f) -> length ys = k -> ys <> [] -> each ys (core f) ->
  F nu (INR m) (average xs) -> F nu (INR k) (average ys) -> nu z > 0 ->
  let eta_x := posterior nu xs in let L_x (y : mean f) := exp (- INR m * D f (average xs) y) in
  let eta_y := posterior nu ys in let L_y (y : mean f) := exp (- INR k * D f (average ys) y) in
  has_evidence nu xs /\ has_evidence nu ys /\ eta_y z <> 0
  /\ core f (average ys) /\ mean_range f z /\ core f (average xs) /\ L_x z <> 0
  /\ everywhere eta_x (mean_range f) /\ is_integrable eta_x L_y
  /\ everywhere eta_y (mean_range f) /\ is_integrable eta_y L_x /\ integrate eta_y L_x <> 0
  /\ eta_x z / eta_y z * L_y z / L_x z = integrate eta_x L_y / integrate eta_y L_x.
Proof.
  intros f _ _ prior <- ? ? <- ? ? ?%proper_has_evidence ?%proper_has_evidence ?; trivial. cbv zeta. subst f.
  destruct (posterior_weight nu prior xs ys) as (? & _ & first); trivial.
  destruct (posterior_weight nu prior ys xs) as (? & ? & second); trivial.
  assert (posterior nu ys z <> 0) by (unfold posterior; auto 6 using Rmult_lt_0_compat with evidence).
  splits; auto with evidence. rewrite first, second, !weight_by_likelihood.
  unfold posterior, Q. rewrite (evidence_comm nu xs). field. splits; auto 6 with evidence.
Qed.

Theorem prior_recovery (M : prior_space) (m : nat) (nu : prior M)
    (past : list (point (members M))) (z : mean (members M)) :
  (1 <= m)%nat -> is_prior nu -> length past = m -> past <> [] -> each past (core (members M)) ->
  F nu (INR m) (average past) ->
  let I := prior_integral nu (average past) (INR m) in
  has_evidence nu past /\ I <> 0 /\ recovered_prior (posterior nu past) past z = nu z / I.
Proof.
  intros _ prior <- _ ? proper%proper_has_evidence; trivial. cbv zeta.
  rewrite prior_integral_by_evidence by assumption. splits; auto with evidence.
  unfold recovered_prior, reweighted, posterior.
  rewrite <- (Ropp_involutive (INR _ * _)), exp_Ropp, Ropp_mult_distr_l, weight_by_likelihood.
  field. splits; auto with evidence.
Qed.

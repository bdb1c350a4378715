(* Updating by one loss after another, at one temperature, equals one update by their sum. *)
From Coq Require Import Lra FunctionalExtensionality.
From Verify Require Import TemperedUpdate.
Import ListNotations.
Open Scope R_scope.

(* What [last] gives for an empty list. No theorem takes the last of one. *)
Notation no_update := (tempered (fun _ => 0) (fun _ => 0) 0).

Section Steps.
  Context {S : space} (w : R).
  Implicit Types (prior : measure S) (loss later : outcome S -> R) (losses : list (outcome S -> R)).

  Lemma no_loss prior : is_probability prior ->
    has_normalizer prior (fun _ => 0) w /\ normalizer prior (fun _ => 0) w = 1.
  Proof.
    intros probability. apply (integrates_ext _ _ _ _ _ (integrates_const prior 1 probability)); trivial.
    intros t _. now rewrite Rmult_0_r, exp_0.
  Qed.

  Lemma no_loss_update prior : is_probability prior -> after (tempered prior (fun _ => 0) w) = prior.
  Proof.
    intros [_ one]%no_loss. extensionality t. unfold after, factor, normalizer_of. simpl.
    rewrite one, Rmult_0_r, exp_0. field.
  Qed.

  Lemma one_loss loss : cumulative_loss [loss] = loss.
  Proof. extensionality t. apply Rplus_0_r. Qed.

  (* The induction step: an update by [loss] and then one by [later] make the update by their sum. *)
  Lemma two_steps prior loss later :
    let q := after (tempered prior loss w) in
    let sum t := loss t + later t in
    is_probability prior -> has_normalizer prior loss w -> has_normalizer q later w ->
    has_normalizer prior sum w /\ normalizer prior sum w = normalizer prior loss w * normalizer q later w
    /\ after (tempered q later w) = after (tempered prior sum w).
  Proof.
    intros q sum probability first second.
    pose proof (normalizer_positive probability first).
    pose proof (normalizer_positive (update_is_probability probability first) second) as positive.
    fold q in positive.
    assert (weight : forall t,
      prior t * exp (- w * sum t) = q t * (normalizer prior loss w * exp (- w * later t))).
    { intros t. unfold q, sum, after, factor, normalizer_of. simpl.
      rewrite Rmult_plus_distr_l, exp_plus. field. lra. }
    assert (has_normalizer prior sum w
            /\ normalizer prior sum w = normalizer prior loss w * normalizer q later w) as [finite value].
    { eapply integrates_transfer; [apply integrates_scale, integrates_intro, second | | reflexivity].
      intros t. symmetry. apply weight. }
    repeat split; trivial. extensionality t. unfold after, factor, normalizer_of. simpl. unfold Rdiv.
    rewrite <- (Rmult_assoc (prior t)), weight, value. field. lra.
  Qed.

  Lemma steps_exist losses : forall prior, is_probability prior -> have_normalizers prior losses w ->
    each (sequential_updates prior losses w) has_update.
  Proof.
    induction losses as [|loss losses IH]; intros prior probability finite; [apply each_nil|].
    apply each_cons in finite as [first rest]. apply each_cons.
    auto using update_exists, update_is_probability.
  Qed.

  (* The measure after all the updates, which is the prior if there are none. *)
  Definition stepwise prior losses : measure S :=
    fold_left (fun pi loss => after (tempered pi loss w)) losses prior.

  Lemma steps_make_batch losses : forall prior, is_probability prior -> have_normalizers prior losses w ->
    has_normalizer prior (cumulative_loss losses) w
    /\ normalizer prior (cumulative_loss losses) w
       = product (over (sequential_updates prior losses w) normalizer_of)
    /\ stepwise prior losses = after (tempered prior (cumulative_loss losses) w).
  Proof.
    induction losses as [|loss losses IH]; intros prior probability finite.
    - destruct (no_loss prior probability). repeat split; trivial. symmetry. now apply no_loss_update.
    - apply each_cons in finite as [first rest].
      cbn [before loss_of] in first.
      destruct (IH _ (update_is_probability probability first) rest) as (finite & value & same).
      destruct (two_steps prior loss _ probability first finite) as (finite_sum & value_sum & same_sum).
      rewrite value in value_sum. rewrite <- same in same_sum. now repeat split.
  Qed.

  Lemma one_more_step losses loss : forall prior,
    sequential_updates prior (losses ++ [loss]) w
    = sequential_updates prior losses w ++ [tempered (stepwise prior losses) loss w].
  Proof. induction losses as [|first losses IH]; intros prior; simpl; [|rewrite IH]; reflexivity. Qed.

  Lemma last_step prior losses : losses <> [] ->
    let updates := sequential_updates prior losses w in
    updates = sequential_updates prior (removelast losses) w ++ [last updates no_update]
    /\ after (last updates no_update) = stepwise prior losses.
  Proof.
    intros (earlier & loss & ->)%exists_last. simpl. rewrite one_more_step, last_last, removelast_last.
    unfold stepwise. now rewrite fold_left_app.
  Qed.

  Lemma last_step_exists prior losses :
    is_probability prior -> losses <> [] -> have_normalizers prior losses w ->
    sequential_updates prior losses w <> []
    /\ has_update (last (sequential_updates prior losses w) no_update).
  Proof.
    intros probability some finite. split; [now destruct losses|].
    apply (steps_exist losses prior probability finite).
    rewrite (proj1 (last_step prior losses some)) at 2. apply in_elt.
  Qed.
End Steps.

Theorem sequential_base (S : space) (prior : measure S) loss w theta :
  is_probability prior -> is_loss loss -> 0 < w -> has_normalizer prior loss w ->
  let empty := tempered prior (fun _ => 0) w in
  let single := tempered prior loss w in
  let c := normalizer prior (cumulative_loss [loss]) w in
  has_update empty /\ has_update single /\ has_normalizer prior (cumulative_loss [loss]) w /\ c <> 0
  /\ (normalizer_of empty = 1 /\ density empty theta = density prior theta)
  /\ density single theta = exp (- w * loss theta) * density prior theta / c.
Proof.
  intros probability _ _ finite_Z. cbv zeta. rewrite one_loss, no_loss_update by assumption.
  destruct (no_loss w prior probability). pose proof (normalizer_positive probability finite_Z).
  do 2 (split; [now apply update_exists|]). repeat split; trivial; [lra|].
  unfold density, after, factor, normalizer_of. simpl. field. lra.
Qed.

Section Claims.
  Variables (S : space) (prior : measure S) (w : R) (losses : list (outcome S -> R)).
  Local Notation updates := (sequential_updates prior losses w).
  Local Notation final := (last updates no_update).
  Local Notation c seen := (normalizer prior (cumulative_loss seen) w).
  Local Notation has_c seen := (has_normalizer prior (cumulative_loss seen) w).

  Theorem normalizer_product :
    is_probability prior -> 0 < w -> losses <> [] /\ each losses is_loss -> have_normalizers prior losses w ->
    updates <> [] /\ has_update final /\ has_c losses /\ has_c (removelast losses)
    /\ c (removelast losses) <> 0 /\ each updates has_update
    /\ normalizer_of final = c losses / c (removelast losses)
    /\ c losses = product (over updates normalizer_of).
  Proof.
    intros probability _ [some _] finite. destruct (last_step w prior losses some) as [split_last _].
    assert (finite_earlier : have_normalizers prior (removelast losses) w).
    { unfold have_normalizers in finite. rewrite split_last in finite. now apply each_app in finite. }
    destruct (last_step_exists w prior losses probability some finite).
    destruct (steps_make_batch w _ prior probability finite) as (? & value & _).
    destruct (steps_make_batch w _ prior probability finite_earlier) as (has_earlier & earlier & _).
    pose proof (Rgt_not_eq _ _ (normalizer_positive probability has_earlier)).
    assert (step : c losses = c (removelast losses) * normalizer_of final).
    { rewrite value, earlier. rewrite split_last at 1. rewrite product_app. simpl. ring. }
    do 6 (split; auto using steps_exist). split; trivial. rewrite step. now field.
  Qed.

  Theorem sequential_coherence theta :
    is_probability prior -> 0 < w -> losses <> [] /\ each losses is_loss -> have_normalizers prior losses w ->
    has_c losses /\ each updates has_update /\ updates <> [] /\ has_update final /\ c losses <> 0
    /\ c losses = product (over updates normalizer_of)
    /\ density final theta = exp (- w * cumulative_loss losses theta) * density prior theta / c losses.
  Proof.
    intros probability _ [some _] finite.
    destruct (last_step_exists w prior losses probability some finite).
    destruct (steps_make_batch w _ prior probability finite) as (has_batch & ? & same).
    pose proof (Rgt_not_eq _ _ (normalizer_positive probability has_batch)).
    do 6 (split; auto using steps_exist). rewrite (proj2 (last_step w prior losses some)), same.
    unfold density, after, factor, normalizer_of. simpl. now field.
  Qed.
End Claims.
